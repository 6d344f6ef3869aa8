lazaret_library(monitor USES http jobs)
lazaret_embed(monitor openapi_parts openapi/*.yaml)
