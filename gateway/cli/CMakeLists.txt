# Links every library that a command may need. None of them parses an artifact.
lazaret_library(cli USES server)

file(GLOB command_sources CONFIGURE_DEPENDS *.c)
add_custom_command(
    OUTPUT commands.c
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=commands.c
            -P ${PROJECT_SOURCE_DIR}/cmake/CommandTable.cmake
    DEPENDS ${command_sources} ${PROJECT_SOURCE_DIR}/cmake/CommandTable.cmake)
target_sources(cli PRIVATE commands.c)

add_executable(lazaret main.c)
lazaret_configure(lazaret USES cli)
set_target_properties(lazaret PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
lazaret_embed(cli demo_files ${PROJECT_SOURCE_DIR}/examples/reconciliation/*
              ${PROJECT_SOURCE_DIR}/examples/review/*)
lazaret_embed(cli demo_question ${PROJECT_SOURCE_DIR}/examples/analysis/ledger.csv
              ${PROJECT_SOURCE_DIR}/examples/analysis/by-month.yaml)
set(samples ${PROJECT_SOURCE_DIR}/corpus/samples)
lazaret_embed(cli doctor_files doctor/policy.yaml doctor/count.csv ${samples}/json/passive.json
              ${samples}/pdf/passive.pdf ${samples}/png/passive.png ${samples}/svg/passive.svg)
