lazaret_program(executor USES confine)
