lazaret_library(backends USES core)
