# Language, warnings and hardening, for every target.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2")

include_directories(${PROJECT_SOURCE_DIR}/gateway ${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE LAZARET_VERSION="${PROJECT_VERSION}")
add_compile_options(
    -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wno-format-truncation -Wvla -Wundef
    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wimplicit-fallthrough
    -fPIE -fstack-protector-strong -fstack-clash-protection
    -ffunction-sections -fdata-sections)
add_link_options(-pie LINKER:-z,relro,-z,now,-z,noexecstack,--as-needed,--gc-sections)

if(LAZARET_SANITIZE)
    add_compile_options(-O1 -g -fsanitize=${LAZARET_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${LAZARET_SANITIZE})
    add_compile_definitions(LAZARET_SANITIZED)
elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3)
endif()

# A worker's stderr could carry artifact bytes to a log, so only builds for developers keep it.
if(LAZARET_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
    add_compile_definitions(LAZARET_WORKER_STDERR)
endif()
