lazaret_program(signer USES confine cryptography)
