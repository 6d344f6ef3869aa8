# What `cmake --install` puts in place, and the .deb that `cpack` makes of it. `lazaret` finds its
# workers at ../libexec/lazaret, under any prefix.

add_custom_command(
    OUTPUT lazaret.1.gz lazaret.yaml.5.gz
    COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/manual.py $<TARGET_FILE:lazaret>
            ${PROJECT_SOURCE_DIR}/gateway/state/node/lazaret.yaml
    DEPENDS lazaret manual.py lazaret.1.in lazaret.yaml.5.in)
if(NOT LAZARET_SANITIZE)
    add_custom_target(manual ALL DEPENDS lazaret.1.gz lazaret.yaml.5.gz)
endif()

install(TARGETS lazaret DESTINATION bin)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lazaret.1.gz DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lazaret.yaml.5.gz DESTINATION share/man/man5)
install(FILES lazaret.bash DESTINATION share/bash-completion/completions RENAME lazaret)
install(FILES lazaret.service DESTINATION lib/systemd/system)
install(DIRECTORY ../policies ../examples DESTINATION share/lazaret)
install(FILES ../README.md ../CHANGELOG.md copyright DESTINATION share/doc/lazaret)
install(DIRECTORY ../docs DESTINATION share/doc/lazaret)

# The libraries are found from the programs. What else they need at run time is whatever the lists
# of build packages hold besides headers and tools.
file(GLOB lists ${PROJECT_SOURCE_DIR}/scripts/packages/build*.txt)
set(depends adduser)
foreach(list ${lists})
    file(STRINGS ${list} packages REGEX "^[a-z]")
    list(FILTER packages EXCLUDE REGEX "-dev$|^(cmake|gcc|make|pkg-config)$")
    list(APPEND depends ${packages})
endforeach()
list(REMOVE_DUPLICATES depends)
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Lazaret maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "artifact release and quarantine gateway")
set(CPACK_PACKAGE_DESCRIPTION "Runs untrusted code offline, or pulls its outputs from a sandbox; checks
them against the data owner's rules in isolated processes; and releases a
report to named people, with a record that can be verified offline.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS clamav-freshclam)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, python3-pip-whl, runsc")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
include(CPack)
