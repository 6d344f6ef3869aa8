lazaret_library(audit USES store)
