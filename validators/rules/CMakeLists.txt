lazaret_program(rules USES confine policy PACKAGES sqlite3 libxxhash)
