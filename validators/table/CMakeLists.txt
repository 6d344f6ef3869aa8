lazaret_program(table USES confine policy wire base keys safexml unpack csv m)
