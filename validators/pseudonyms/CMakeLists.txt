lazaret_program(pseudonyms USES confine policy cryptography)
