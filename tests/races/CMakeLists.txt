# net_races: the network's unit tests under the thread sanitizer.
# Only the tests and the sources whose state is shared between threads are built again. The linker takes the rest, such
# as the learners and the kernels, from the ordinary libraries.
set(shared
  tests/unit/net/* common/net/* common/crypto/credentials app/loopback
  coordinator/bank_file coordinator/barrier coordinator/federation coordinator/journal coordinator/roster
  coordinator/server coordinator/sweep participant/gate participant/participant)
list(TRANSFORM shared REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0.cpp")
file(GLOB sources CONFIGURE_DEPENDS ${shared})

add_executable(net_races sanitizer.cpp ${sources})
hanse_group_by_folder(net_races)
target_link_libraries(net_races PRIVATE hanse_test_support)
# g++ warns of the fences in Asio, which the sanitizer does not model.
target_compile_options(net_races PRIVATE -fsanitize=thread -g1 -Wno-tsan)
# A library's unit may hold a source that is built again here. The first definition wins, and that is this one.
target_link_options(net_races PRIVATE -fsanitize=thread LINKER:--allow-multiple-definition)
set_target_properties(net_races PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # The linter sees each source once.
