lazaret_program(broker USES confine client operations)
