lazaret_library(synthetic USES policy)
