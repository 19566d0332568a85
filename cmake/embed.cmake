# hanse_embed(TARGET NAME FILE) defines hanse::assets::NAME as the text of FILE.
function(hanse_embed target name file)
  file(READ ${file} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(CONFIGURE OUTPUT ${name}.cpp @ONLY CONTENT [=[
#include "common/page/assets.hpp"
const std::string_view hanse::assets::@name@ = R"embedded(@text@)embedded";
]=])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endfunction()
