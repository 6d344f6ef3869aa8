lazaret_library(safexml USES base PACKAGES libxml-2.0)
