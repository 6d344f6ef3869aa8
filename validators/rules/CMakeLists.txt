lazaret_program(rules USES confine policy keys regex m PACKAGES sqlite3)
