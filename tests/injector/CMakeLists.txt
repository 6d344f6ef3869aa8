add_library(injector MODULE injector.c)
lazaret_configure(injector)
target_compile_options(injector PRIVATE "SHELL:-fno-PIE -fPIC")
set_target_properties(injector PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
