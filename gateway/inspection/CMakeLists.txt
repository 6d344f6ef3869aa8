lazaret_library(inspection USES policy launcher cryptography)
