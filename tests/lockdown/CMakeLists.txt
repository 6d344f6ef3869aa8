# Beside bin/ and libexec/, so that it finds the helpers as `lazaret` does.
add_executable(server-probe main.c)
lazaret_configure(server-probe USES server)
set_target_properties(server-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
