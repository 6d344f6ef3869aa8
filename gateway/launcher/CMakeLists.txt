lazaret_program(launcher USES wire Threads::Threads)
