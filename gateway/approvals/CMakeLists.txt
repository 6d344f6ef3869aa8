lazaret_library(approvals USES api)
