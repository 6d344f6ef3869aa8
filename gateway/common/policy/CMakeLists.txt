lazaret_library(policy USES wire PACKAGES yaml-0.1)
