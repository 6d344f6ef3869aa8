lazaret_program(preview USES content table)
