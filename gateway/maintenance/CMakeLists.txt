lazaret_library(maintenance USES retention)
