lazaret_library(base PACKAGES jansson)
