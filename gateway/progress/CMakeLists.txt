lazaret_library(progress USES base Threads::Threads)
