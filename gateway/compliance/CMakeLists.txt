lazaret_library(compliance USES flow)
