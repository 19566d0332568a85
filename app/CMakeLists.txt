hanse_part(hanse_app EXCLUDE "/app/cli/" LINKS hanse_participant hanse_coordinator hanse_certs)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(hanse ${commands})
target_link_libraries(hanse PRIVATE hanse_app CLI11::CLI11)
target_compile_options(hanse PRIVATE -O0)  # The command line only parses flags, and optimising it doubles its build time.
set_target_properties(hanse PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS hanse)
