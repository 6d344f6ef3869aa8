lazaret_library(confine USES wire PACKAGES libseccomp)
