# Most of a file's build time goes on the libraries' templates. So the sources of a folder are compiled together, and
# their private names must differ. -DCMAKE_UNITY_BUILD=OFF makes a small change quicker to rebuild.
option(CMAKE_UNITY_BUILD "Compile each folder's sources together" ON)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)  # For ccache.
function(hanse_group_by_folder target)
  get_target_property(sources ${target} SOURCES)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    # These would bring their names to the other files, and Highway's sources include themselves.
    file(STRINGS ${source} apart REGEX "^using namespace|hwy/foreach_target")
    if(apart)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
      continue()
    endif()
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()

# hanse_part(NAME [EXCLUDE regex] LINKS libraries...) makes one library of every source under this folder.
function(hanse_part name)
  cmake_parse_arguments(PART "" "EXCLUDE" "LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(PART_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${PART_EXCLUDE})
  endif()
  add_library(${name} STATIC ${sources})
  hanse_group_by_folder(${name})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(${name} PUBLIC ${PART_LINKS})
endfunction()
