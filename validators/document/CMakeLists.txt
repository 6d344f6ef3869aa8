lazaret_program(document USES confine policy)
