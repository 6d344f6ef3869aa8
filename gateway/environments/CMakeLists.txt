lazaret_library(environments USES sandbox)
lazaret_embed(environments environment_scripts *.py)
