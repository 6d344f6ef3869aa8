lazaret_library(agent USES environments http jobs synthetic operations)
lazaret_embed(agent contract_texts guide/*.txt)
