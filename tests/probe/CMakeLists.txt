add_executable(probe-worker main.c)
lazaret_configure(probe-worker USES confine)
set_target_properties(probe-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
