lazaret_library(wire USES base)
