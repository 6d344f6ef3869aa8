lazaret_program(fetcher USES confine net cryptography)
