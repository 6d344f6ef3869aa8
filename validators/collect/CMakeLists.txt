lazaret_program(collect USES confine)
