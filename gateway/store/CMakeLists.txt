lazaret_library(store USES client cryptography Threads::Threads PACKAGES sqlite3 libpq)
lazaret_embed(store migrations migrations/*.sql)
lazaret_embed(store postgres_scripts postgres/*.sql)
