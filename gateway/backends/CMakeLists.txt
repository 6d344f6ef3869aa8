lazaret_library(backends USES core brokerage $<TARGET_NAME_IF_EXISTS:qualify>)
