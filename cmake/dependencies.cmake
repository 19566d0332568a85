# The libraries that Hanse is built on, all from Debian 12.
find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
foreach(package Eigen3 cereal hwy TBB CLI11 tomlplusplus nlohmann_json fmt spdlog FastFloat date)
  find_package(${package} CONFIG REQUIRED)
endforeach()
