lazaret_library(backends USES core $<TARGET_NAME_IF_EXISTS:qualify>)
