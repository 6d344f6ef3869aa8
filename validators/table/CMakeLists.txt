lazaret_program(table USES confine policy wire base safexml unpack csv m)
