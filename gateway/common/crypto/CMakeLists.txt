lazaret_library(cryptography USES base PACKAGES libcrypto)
