lazaret_library(inspection USES policy spawn cryptography)
