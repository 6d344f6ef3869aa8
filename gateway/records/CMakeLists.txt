lazaret_library(records USES api receipts retention)
