# The libraries and headers for find_package(hanse). They are the component `development`, which no package holds.
include(CMakePackageConfigHelpers)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/hanse)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/hanse)

foreach(part common participant coordinator certs app)
  set_target_properties(hanse_${part} PROPERTIES EXPORT_NAME ${part})
  install(TARGETS hanse_${part} EXPORT hanse-targets COMPONENT development INCLUDES DESTINATION ${headers})
  install(DIRECTORY ${part} DESTINATION ${headers} COMPONENT development
          FILES_MATCHING PATTERN "*.hpp" PATTERN cli EXCLUDE)
endforeach()
set_target_properties(hanse_app PROPERTIES EXPORT_NAME hanse)
target_compile_features(hanse_common INTERFACE $<INSTALL_INTERFACE:cxx_std_23>)

install(EXPORT hanse-targets NAMESPACE hanse:: DESTINATION ${package} COMPONENT development)
write_basic_package_version_file(hanse-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/hanse-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/hanse-config-version.cmake
        DESTINATION ${package} COMPONENT development)
