add_executable(list-routes main.c)
lazaret_configure(list-routes USES server)
set_target_properties(list-routes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
