cmake_minimum_required(VERSION 4.4)
project(hanse VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Banks train one fraud model without pooling data")

option(HANSE_TESTS "Build the tests" OFF)
option(HANSE_PYTHON "Build the Python module" OFF)
option(HANSE_FUZZ "Build the fuzzers, with clang" OFF)
set(HANSE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT HANSE_FUZZ AND NOT (CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16))
  message(FATAL_ERROR "Hanse needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}: set CXX, and remove ${PROJECT_BINARY_DIR}")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and scanning would preprocess each file twice.
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # The parts also go into the Python module.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
# A fused multiply-add in one copy of a loop and not another would let a row's position change its contribution.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-fno-semantic-interposition)
if(HANSE_SANITIZE)
  add_compile_options(-fsanitize=${HANSE_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${HANSE_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/parts.cmake)

add_subdirectory(common)
add_subdirectory(participant)
add_subdirectory(coordinator)
add_subdirectory(certs)
add_subdirectory(app)
if(HANSE_PYTHON)
  add_subdirectory(python)
endif()
add_subdirectory(plugins/parquet)
if(HANSE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HANSE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
include(cmake/install.cmake)
