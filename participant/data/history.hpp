// Completes the behavioural features that read other rows, once every row is there.
#pragma once

#include "participant/data/reader.hpp"

namespace hanse {

bool has_history(const Schema& schema);

/// Each such feature's input holds its operand before, and its value after. Rows may be in any order; of two at the
/// same time, the one that stands first in the file is the earlier.
void look_back(const Schema& schema, Dataset& dataset);

/// What does not fit a float is missing.
float finite_or_missing(double value);

}  // namespace hanse
