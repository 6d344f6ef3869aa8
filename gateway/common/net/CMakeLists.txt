lazaret_library(net USES base PACKAGES libcurl)
