# Each NAME_fuzz.cpp is a libFuzzer program. Configure with clang and -DHANSE_FUZZ=ON, then use ./run in this folder.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzz.cpp)

# Sanitizers build slowly, so this takes only the sources that the fuzzers reach: NAME.cpp for each NAME.hpp that is
# included, directly or not. A line "// Links: PATH.cpp" in a fuzzer adds a source that has no header of its name.
set(reached)
set(to_visit ${fuzzers})
while(to_visit)
  list(POP_BACK to_visit file)
  if(file IN_LIST reached OR NOT EXISTS ${file})
    continue()
  endif()
  list(APPEND reached ${file})
  file(STRINGS ${file} paths REGEX "^(#include \"|// Links: )")
  list(TRANSFORM paths REPLACE "^(#include \"|// Links: )([^\"]+).*" "${PROJECT_SOURCE_DIR}/\\2")
  list(TRANSFORM paths REPLACE "\\.hpp$" ".cpp" OUTPUT_VARIABLE sources)
  list(APPEND to_visit ${paths} ${sources})
endwhile()
list(FILTER reached INCLUDE REGEX "\\.cpp$")
list(REMOVE_ITEM reached ${fuzzers})

add_library(hanse_fuzzed STATIC ${reached})
hanse_group_by_folder(hanse_fuzzed)
target_include_directories(hanse_fuzzed PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(hanse_fuzzed PUBLIC $<TARGET_PROPERTY:hanse_common,INTERFACE_COMPILE_DEFINITIONS>)
get_target_property(libraries hanse_common LINK_LIBRARIES)
target_link_libraries(hanse_fuzzed PUBLIC ${libraries} ZLIB::ZLIB date::date-tz unistring)
target_compile_options(hanse_fuzzed PUBLIC
  -O1 -g1 -w -ffunction-sections -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(hanse_fuzzed PUBLIC -fsanitize=fuzzer,address,undefined -Wl,--gc-sections)

add_custom_target(fuzzers)
foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hanse_fuzzed)
  add_dependencies(fuzzers ${name})
endforeach()
