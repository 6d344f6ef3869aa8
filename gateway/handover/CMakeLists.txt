lazaret_library(handover USES http retention)
