// Runs a recipe's method from answers alone: self-training and the cascade get a trainer that asks queries.
#pragma once

#include "common/learn/train.hpp"

namespace hanse {

/// Like train(), which it is for a supervised recipe. All the fits together spend what is left of the budget.
Trained train_by_method(Inquiry& inquiry, const Schema& schema, const Recipe& recipe,
                        const Groundwork* shared = nullptr);

/// The kinds of query that the recipe may ask.
std::vector<QueryKind> query_kinds(const Recipe& recipe);

}  // namespace hanse
