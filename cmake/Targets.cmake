# How a folder becomes a library or a program. Every .c file in the folder is part of it.

# Adds each folder that matches a pattern and has a CMakeLists.txt.
function(lazaret_subdirectories)
    list(TRANSFORM ARGN APPEND /CMakeLists.txt)
    file(GLOB lists CONFIGURE_DEPENDS ${ARGN})
    foreach(list ${lists})
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()

function(lazaret_configure target)
    cmake_parse_arguments(ARG "" "" "USES;PACKAGES" ${ARGN})
    foreach(package ${ARG_PACKAGES})
        pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
        target_link_libraries(${target} PUBLIC PkgConfig::${package})
    endforeach()
    target_link_libraries(${target} PUBLIC ${ARG_USES})
    if(LAZARET_WERROR AND NOT CMAKE_CURRENT_SOURCE_DIR MATCHES "^${PROJECT_SOURCE_DIR}/tests")
        target_compile_options(${target} PRIVATE -Werror)
    endif()
endfunction()

# lazaret_library(NAME [USES target...] [PACKAGES pkg-config-name...])
function(lazaret_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$")
    add_library(${name} STATIC ${sources})
    lazaret_configure(${name} ${ARGN})
endfunction()

# lazaret_program(NAME [USES ...] [PACKAGES ...]) makes libexec/lazaret/lazaret-NAME from main.c
# and the library NAME, which holds the rest of the folder so that unit tests can link it.
function(lazaret_program name)
    lazaret_library(${name} ${ARGN})
    add_executable(lazaret-${name} main.c)
    lazaret_configure(lazaret-${name} USES ${name})
    set_target_properties(lazaret-${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/lazaret)
    install(TARGETS lazaret-${name} DESTINATION libexec/lazaret)
endfunction()

# lazaret_embed(TARGET SYMBOL PATTERN...) compiles files into TARGET as
# `const struct embedded_file SYMBOL[]` (common/base/embed.h), sorted by name.
function(lazaret_embed target symbol)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    set(text "#include \"common/base/embed.h\"\n")
    set(rows "")
    foreach(file ${files})
        cmake_path(GET file FILENAME name)
        string(MAKE_C_IDENTIFIER "${symbol}_${name}" label)
        file(SIZE ${file} size)
        string(APPEND text "EMBED_BYTES(${label}, \"${file}\");\n")
        string(APPEND rows "    {\"${name}\", {${label}, ${size}}},\n")
    endforeach()
    string(APPEND text "const struct embedded_file ${symbol}[] = {\n${rows}    {0},\n};\n")
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    file(CONFIGURE OUTPUT ${source} CONTENT "${text}" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}")
    target_sources(${target} PRIVATE ${source})
endfunction()
