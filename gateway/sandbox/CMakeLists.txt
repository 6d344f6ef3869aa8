lazaret_library(sandbox USES core cgroup)
