lazaret_library(monitor USES http jobs)
lazaret_embed(monitor monitor_files openapi.yaml)
