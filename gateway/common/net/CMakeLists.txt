lazaret_library(net USES base cryptography PACKAGES libcurl)
