// The files that the build copies into the program, so that a page needs nothing beside it.
#pragma once

#include <string_view>

namespace hanse::assets {

extern const std::string_view kStylesheet;
extern const std::string_view kChartLibrary;
extern const std::string_view kChartScript;

}  // namespace hanse::assets
