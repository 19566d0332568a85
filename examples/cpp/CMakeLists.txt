cmake_minimum_required(VERSION 4.4)
project(flag_rows LANGUAGES CXX)

find_package(hanse 0.1 REQUIRED)

add_executable(flag_rows flag_rows.cpp)
target_link_libraries(flag_rows PRIVATE hanse::hanse)
