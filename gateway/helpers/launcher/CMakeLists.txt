lazaret_program(launcher USES spawn)
