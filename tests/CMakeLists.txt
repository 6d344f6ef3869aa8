# unit/LIBRARY/test_NAME.c is a cmocka program, linked with the library that its folder names.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*/test_*.c)
foreach(source ${unit_tests})
    string(REGEX MATCH "([^/]+)/test_([^/]+)\\.c$" _ ${source})
    set(library ${CMAKE_MATCH_1})
    set(test unit-${CMAKE_MATCH_1}-${CMAKE_MATCH_2})
    add_executable(${test} ${source})
    lazaret_configure(${test} USES ${library} PACKAGES cmocka)
    add_test(NAME ${test} COMMAND ${test} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

lazaret_subdirectories(*)
