lazaret_library(service USES api web)
