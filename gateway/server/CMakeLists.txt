lazaret_program(server USES compliance confine template PACKAGES libmicrohttpd cjose)
lazaret_embed(server openapi_parts api/openapi/*.yaml)
lazaret_embed(server web_templates web/templates/*.html)
lazaret_embed(server web_assets web/static/*)
