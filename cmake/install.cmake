# What is installed beside the program, and the Debian package: cpack --config build/CPackConfig.cmake
install(DIRECTORY configs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/hanse USE_SOURCE_PERMISSIONS
        PATTERN "*.service*" EXCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES configs/hanse-coordinator.service configs/hanse-participant.service DESTINATION lib/systemd/system)
include(cmake/library.cmake)

# Debian's C++ runtime is older than the compiler's, so the program takes that one along.
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library} OUTPUT_VARIABLE path
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REAL_PATH ${path} path)
  install(FILES ${path} DESTINATION lib/hanse RENAME ${library})
endforeach()
set_target_properties(hanse PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/hanse")

# Installs what the program prints, so that it always fits the program's own commands.
function(install_output arguments folder name)
  set(file ${PROJECT_BINARY_DIR}/usage/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/usage)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:hanse>\" ${arguments} OUTPUT_FILE \"${file}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder})
  install(CODE "file(REMOVE \"${file}\")")  # After sudo, it would be root's.
endfunction()
install_output("completion bash" ${CMAKE_INSTALL_DATADIR}/bash-completion/completions hanse)
install_output("completion zsh" ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _hanse)
install_output(manual ${CMAKE_INSTALL_MANDIR}/man1 hanse.1)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} hanse Unspecified /)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "Hanse maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Each bank answers noised queries beside its own data, within a budget that it controls.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/cmake/deb/postinst)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
