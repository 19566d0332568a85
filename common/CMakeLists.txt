hanse_part(hanse_common LINKS
  Boost::headers OpenSSL::SSL Threads::Threads Eigen3::Eigen cereal::cereal hwy::hwy TBB::tbb
  tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json fmt::fmt spdlog::spdlog FastFloat::fast_float date::date)
target_compile_definitions(hanse_common PUBLIC HANSE_VERSION="${PROJECT_VERSION}")
