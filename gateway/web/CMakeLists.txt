lazaret_library(web USES api approvals records template)
lazaret_embed(web web_templates templates/*.html)
lazaret_embed(web web_assets static/*)
