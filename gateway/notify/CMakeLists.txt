lazaret_library(notify USES approvals client)
