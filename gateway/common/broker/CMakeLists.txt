lazaret_library(operations USES policy)
