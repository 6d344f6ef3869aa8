lazaret_library(agent USES http jobs synthetic operations)
lazaret_embed(agent contract_texts guide/*.txt)
