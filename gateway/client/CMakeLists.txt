lazaret_library(client USES cryptography PACKAGES libcurl)
