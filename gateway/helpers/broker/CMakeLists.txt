lazaret_program(broker USES confine net cryptography operations)
