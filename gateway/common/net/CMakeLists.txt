lazaret_library(net USES base crypto PACKAGES libcurl)
