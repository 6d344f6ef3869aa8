cmake_minimum_required(VERSION 3.25)
project(lazaret VERSION 0.1.0 LANGUAGES C)

option(LAZARET_WERROR "Treat warnings in the product's source as errors" OFF)
option(LAZARET_TESTS "Build the unit tests and the test workers" OFF)
set(LAZARET_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/Flags.cmake)
include(cmake/Targets.cmake)

add_subdirectory(gateway)
lazaret_subdirectories(validators/lib/* validators/* renderer)

add_subdirectory(packaging)

if(LAZARET_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
