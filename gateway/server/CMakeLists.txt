lazaret_program(server USES compliance confine mcp template PACKAGES libmicrohttpd cjose libutf8proc)
lazaret_embed(server openapi_parts api/openapi/*.yaml)
lazaret_embed(server web_templates web/templates/*.html
    ${PROJECT_SOURCE_DIR}/gateway/common/template/report/*.html)
lazaret_embed(server web_assets web/static/*
    ${PROJECT_SOURCE_DIR}/gateway/common/template/report/*.css)
