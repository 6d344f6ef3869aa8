lazaret_program(differencing USES confine policy keys cryptography)
