lazaret_library(store USES cryptography Threads::Threads PACKAGES sqlite3)
lazaret_embed(store migrations migrations/*.sql)
