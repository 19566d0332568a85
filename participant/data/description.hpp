// Tells a bank's operator how a file was read.
#pragma once

#include <string>
#include <string_view>

#include "participant/data/decoder.hpp"

namespace hanse {

std::string describe(const Dataset& dataset, const RowSource& source, const RowDecoder& decoder);

/// One more line in the same layout.
std::string describe_column(std::string_view name, std::string_view kind, std::string_view remark);

}  // namespace hanse
