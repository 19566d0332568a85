# Of learn/, only grower.cpp is hot: a bank's own trees are grown with it.
hanse_part(hanse_common COLD "(audit|base|crypto|net|page|protocol)/|learn/[^g]" LINKS
  Boost::headers OpenSSL::SSL Threads::Threads Eigen3::Eigen cereal::cereal hwy::hwy hwy::hwy_contrib TBB::tbb
  tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json fmt::fmt spdlog::spdlog FastFloat::fast_float date::date)
target_compile_definitions(hanse_common PUBLIC HANSE_VERSION="${PROJECT_VERSION}")

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
find_file(CHART_LIBRARY chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
hanse_embed(hanse_common kChartLibrary ${CHART_LIBRARY})
hanse_embed(hanse_common kChartScript ${CMAKE_CURRENT_SOURCE_DIR}/page/chart.js)
hanse_embed(hanse_common kStylesheet ${CMAKE_CURRENT_SOURCE_DIR}/page/page.css)
set_source_files_properties(model/scorer.cpp explain/contributions.cpp simd/tails.cpp metrics/exact.cpp PROPERTIES COMPILE_OPTIONS -O3)  # They loop over every row.
