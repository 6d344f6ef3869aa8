lazaret_library(mcp USES client Threads::Threads)
lazaret_embed(mcp mcp_files tools.json instructions.txt)
