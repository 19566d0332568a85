# find_package(hanse) gives hanse::hanse, which is all of it, and the parts hanse::common, hanse::participant,
# hanse::coordinator and hanse::certs. They are static libraries, so what they are built on is found too.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hanse-targets.cmake)
