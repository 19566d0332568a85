# What is installed beside the program, and the Debian package: cpack --config build/CPackConfig.cmake
install(DIRECTORY configs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/hanse USE_SOURCE_PERMISSIONS
        PATTERN "*.service*" EXCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES configs/hanse-coordinator.service configs/hanse-participant.service DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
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
