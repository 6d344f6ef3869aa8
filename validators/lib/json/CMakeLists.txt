lazaret_library(jsonwalk USES base)
