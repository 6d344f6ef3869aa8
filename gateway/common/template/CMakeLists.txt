lazaret_library(template USES base)
