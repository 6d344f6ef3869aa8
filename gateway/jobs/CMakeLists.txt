lazaret_library(jobs USES backends)
