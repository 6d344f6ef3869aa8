add_executable(call-worker main.c)
lazaret_configure(call-worker USES inspection)
set_target_properties(call-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
