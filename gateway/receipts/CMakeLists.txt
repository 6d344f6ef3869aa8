lazaret_library(receipts USES jobs)
