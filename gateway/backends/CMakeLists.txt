lazaret_library(backends USES core brokerage qualify)
