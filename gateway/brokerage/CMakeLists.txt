lazaret_library(brokerage USES core operations)
