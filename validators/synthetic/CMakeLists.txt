lazaret_program(synthetic USES confine policy wire base)
