lazaret_library(owner USES inspection)
lazaret_embed(owner draft_parts draft/*.yaml)
