lazaret_library(client USES cryptography progress PACKAGES libcurl)
