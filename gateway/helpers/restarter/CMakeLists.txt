lazaret_program(restarter USES spawn)
