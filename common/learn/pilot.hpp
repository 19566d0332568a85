// First models that need no Newton step: from each class's histograms, or from the classes' means.
#pragma once

#include "common/learn/logistic.hpp"

namespace hanse {

inline constexpr std::size_t kMostTerms = 128;

std::vector<std::uint32_t> positions(std::span<const Input> inputs, bool (*wanted)(const Input&));

/// How far apart the classes really are, where independent features would put them this far.
double plausible_gap(double gap);

/// The fraud rate alone.
Logistic empty_fit(const Recipe& recipe, const Counts& counts);

/// Features from each class's histograms, and a first guess at their coefficients.
Logistic pilot_from_histograms(Inquiry& inquiry, double share, std::span<const Input> inputs, const Recipe& recipe,
                               const Scaling& scaling);

/// The query that gives the numbers' class means: as sums, or as a fit so stiff that it is their difference.
Query means_query(const Inquiry& inquiry, const Logistic& flat, Share share);

/// Each number's mean over the frauds less that over the genuine rows, drawn toward zero by its noise.
std::vector<double> gaps_from(const Query& query, const Estimate& answer, const Counts& counts);

/// Naive Bayes: each category's weight of evidence, with `share` of the budget, and room for each number's mean.
Logistic pilot_for_means(Inquiry& inquiry, double share, std::span<const Input> inputs, const Recipe& recipe,
                         const Scaling& scaling);

/// Each number as a feature, with no weight yet.
Logistic scaled_numbers(std::span<const Input> inputs, const Recipe& recipe, const Scaling& scaling);

/// Spends the rest of the budget on that query, and adds its features.
void add_means(Logistic& fit, Inquiry& inquiry, const Query& query);

/// The share of the budget that the categories get beside the means.
double category_share(std::span<const Input> inputs);

}  // namespace hanse
