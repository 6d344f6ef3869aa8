lazaret_library(http USES core PACKAGES libmicrohttpd)
