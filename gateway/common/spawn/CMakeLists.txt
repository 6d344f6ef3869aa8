lazaret_library(spawn USES wire Threads::Threads)
