hanse_part(hanse_app EXCLUDE "^(cli/|program)" COLD "(attack|experiments|export|usage)/|[a-z_]+[.]cpp"
  LINKS hanse_participant hanse_coordinator hanse_certs)
find_path(PROTOZERO_HEADERS protozero/pbf_writer.hpp REQUIRED)
target_include_directories(hanse_app SYSTEM PRIVATE ${PROTOZERO_HEADERS})

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_library(hanse_cli STATIC ${commands})
set_target_properties(hanse_cli PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(hanse_cli PUBLIC hanse_app PRIVATE CLI11::CLI11)
target_compile_options(hanse_cli PRIVATE -O1)  # At -O0, declaring the flags takes a third of the time to start.

add_executable(hanse program.cpp)
target_link_libraries(hanse PRIVATE hanse_cli)
set_target_properties(hanse PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS hanse)
