lazaret_library(core USES catalog)
lazaret_embed(core config_template lazaret.yaml)
