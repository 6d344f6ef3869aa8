lazaret_library(auth USES audit policy)
