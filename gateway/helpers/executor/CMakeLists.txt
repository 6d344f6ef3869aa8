lazaret_program(executor USES confine cgroup)
lazaret_embed(executor executor_files *.py syscalls.txt)
