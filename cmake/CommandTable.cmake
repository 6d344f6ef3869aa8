# Writes OUTPUT, the table of every `const struct command command_NAME` that FOLDER defines.

file(GLOB sources ${FOLDER}/*.c)
set(names "")
foreach(source ${sources})
    file(STRINGS ${source} lines REGEX "^const struct command command_[a-z0-9_]+ =")
    string(REGEX MATCHALL "command_[a-z0-9_]+" found "${lines}")
    list(APPEND names ${found})
endforeach()
list(SORT names)

set(text "#include \"cli/command.h\"\n")
set(rows "")
foreach(name ${names})
    string(APPEND text "extern const struct command ${name};\n")
    string(APPEND rows "    &${name},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}const struct command *const commands[] = {\n${rows}    NULL,\n};\n")
