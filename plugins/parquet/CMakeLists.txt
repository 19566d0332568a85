# `./run parquet` unpacks Apache's pyarrow wheel here for its C++ libraries and headers. No Python runs with them.
set(folder ${PROJECT_BINARY_DIR}/parquet)
file(GLOB arrow_libraries ${folder}/pyarrow/libarrow.so.* ${folder}/pyarrow/libparquet.so.*)
if(arrow_libraries)
  add_library(hanse_parquet MODULE parquet_reader.cpp)
  target_include_directories(hanse_parquet SYSTEM PRIVATE ${folder}/pyarrow/include)
  target_link_libraries(hanse_parquet PRIVATE ${arrow_libraries})
  # The folder can be copied as a whole.
  set_target_properties(hanse_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder} BUILD_RPATH_USE_ORIGIN ON)
endif()
