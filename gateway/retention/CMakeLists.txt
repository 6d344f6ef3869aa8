lazaret_library(retention USES jobs)
