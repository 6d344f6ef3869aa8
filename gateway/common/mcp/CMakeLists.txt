lazaret_library(mcp USES policy)
lazaret_embed(mcp mcp_files tools.json instructions.txt)
