find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)

# One program for each folder of unit/, so that a change rebuilds and runs only its own.
file(GLOB suites CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
add_library(hanse_test_support STATIC ${support})
target_link_libraries(hanse_test_support PUBLIC hanse_app GTest::gmock_main rapidcheck)
target_compile_options(hanse_test_support PUBLIC -O0)
foreach(suite ${suites})
  file(GLOB sources CONFIGURE_DEPENDS unit/${suite}/*.cpp)
  add_executable(test_${suite} ${sources})
  target_link_libraries(test_${suite} PRIVATE hanse_test_support)
  add_test(NAME ${suite} COMMAND test_${suite} --gtest_brief=1)
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 600)
endforeach()

add_subdirectory(races EXCLUDE_FROM_ALL)

add_executable(solve peers/solve.cpp)
target_link_libraries(solve PRIVATE hanse_participant)
add_executable(account peers/account.cpp)
target_link_libraries(account PRIVATE hanse_test_support)
add_executable(queries spark/queries.cpp)
target_link_libraries(queries PRIVATE hanse_test_support)
