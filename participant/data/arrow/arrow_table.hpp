// A table that arrives through Arrow's C stream interface: a data frame, or a Parquet file.
#pragma once

#include <memory>

#include "participant/data/part.hpp"

namespace hanse {

/// `name` is for messages.
std::unique_ptr<TablePart> open_arrow_table(std::string name, OpenStream open);

}  // namespace hanse
