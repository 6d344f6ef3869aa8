lazaret_program(fetcher USES confine client)
