lazaret_library(maintenance USES core)
