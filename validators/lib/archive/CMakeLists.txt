lazaret_library(unpack USES base PACKAGES libarchive zlib)
