lazaret_library(cgroup USES base)
