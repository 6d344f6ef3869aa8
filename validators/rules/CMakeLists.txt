lazaret_program(rules USES confine policy keys PACKAGES sqlite3)
