lazaret_library(flow USES backends)
lazaret_embed(flow contract_texts agent/guide/*.txt)
lazaret_embed(flow draft_parts authoring/draft/*.yaml)
