lazaret_program(invoker USES confine)
