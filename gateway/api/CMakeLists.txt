lazaret_library(api USES http jobs)
