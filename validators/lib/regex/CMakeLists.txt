lazaret_library(regex USES base PACKAGES libpcre2-8)
