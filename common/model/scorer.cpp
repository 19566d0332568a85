#include "common/model/scorer.hpp"

#include <algorithm>
#include <array>

#include "common/model/score_limits.hpp"
#include "common/simd/kernels.hpp"
#include "common/simd/tails.hpp"

namespace hanse {
namespace {

constexpr std::size_t kBlock = 2048;  // The sums stay in the first-level cache while each term is added.
using Block = std::array<float, kBlock>;

float bounded(double value) { return static_cast<float>(std::clamp<double>(value, -kMostValue, kMostValue)); }

void score_block(const Additive& additive, const Rows& rows, std::span<float> out) {
  std::ranges::fill(out, additive.intercept);
  for (const Feature& term : additive.terms) add(term, rows, out);
}

void score_block(const Quadratic& quadratic, const Rows& rows, std::span<float> out) {
  constexpr std::size_t kRows = 128;  // Their vectors stay in the first-level cache.
  const std::size_t width = quadratic.features.size() + 1;
  std::vector<float> x;
  std::vector<float> image(width * kRows);
  for (std::size_t first = 0; first < out.size(); first += kRows) {
    const std::size_t count = std::min(kRows, out.size() - first);
    x.assign(width * count, 0);
    std::fill_n(x.begin(), count, 1);
    for (std::size_t j = 1; j < width; ++j) {
      add(quadratic.features[j - 1], rows.slice(first, count), {&x[j * count], count});
    }
    simd::transform(quadratic.matrix, {x.data(), width, count}, image.data());
    simd::multiply(x, image.data(), image.data());
    simd::transform(std::vector<float>(width, 1), {image.data(), width, count}, &out[first]);
  }
  for (float& log_odds : out) log_odds = bounded(log_odds);
}

void score_block(const Sum& sum, const Rows& rows, std::span<float> out) {
  std::ranges::fill(out, sum.intercept);
  Block part;
  for (std::size_t k = 0; k < sum.parts.size(); ++k) {
    score(sum.parts[k], rows, {part.data(), out.size()});
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = bounded(out[i] + sum.weights[k] * part[i]);
  }
}

void score_block(const Average& average, const Rows& rows, std::span<float> out) {
  // Both tails are summed, since 1 − p loses the order of the surest frauds. In doubles, any library's exponential
  // rounds to the same float, so an exported cascade drops the same rows.
  std::array<double, kBlock> fraud{};
  std::array<double, kBlock> genuine{};
  for (const Scorer& scorer : average.parts) {
    score(scorer, rows, out);
    simd::add_tails(out, fraud.data(), genuine.data());
  }
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<float>(std::log(fraud[i] / genuine[i]));
}

// Survivors keep the last stage's log-odds, down to a floor. Each earlier stage has a band of its own under it.
void score_block(const Cascade& cascade, const Rows& rows, std::span<float> out) {
  score(cascade.parts.back(), rows, out);
  for (float& log_odds : out) log_odds = std::max(log_odds, kSurvivorFloor);
  Block part;
  for (std::size_t stage = cascade.cuts.size(); stage-- > 0;) {
    score(cascade.parts[stage], rows, {part.data(), out.size()});
    const float band = dropped_band(cascade.cuts.size() - stage);
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (part[i] < cascade.cuts[stage]) out[i] = band + 1 / (1 + cascade.cuts[stage] - part[i]);
    }
  }
}

void score_block(const Trees& trees, const Rows& rows, std::span<float> out) {
  std::vector<const float*> columns(trees.inputs.size());
  std::ranges::transform(trees.inputs, columns.begin(), [&](std::uint32_t input) { return rows.column(input); });
  std::vector<float> scores(trees.parts.size() * out.size());
  for (std::size_t k = 0; k < trees.parts.size(); ++k) {
    score(trees.parts[k], rows, std::span(scores).subspan(k * out.size(), out.size()));
    columns.push_back(scores.data() + k * out.size());
  }
  std::ranges::fill(out, 0);
  for (const Tree& tree : trees.trees) add(tree, columns, out);
  for (float& sum : out) sum = bounded(trees.shares ? logit(std::clamp(sum, kLeastShare, 1 - kLeastShare)) : sum);
}

void check_form(const Additive& additive, std::span<const Input> inputs) {
  check_range({&additive.intercept, 1}, kMostValue, "an intercept");
  for (const Feature& term : additive.terms) check(term, inputs);
}

void check_form(const Quadratic& quadratic, std::span<const Input> inputs) {
  const std::size_t width = quadratic.features.size() + 1;
  if (width > kMostQuadraticWidth) fail("a quadratic form has more than {} features", kMostQuadraticWidth - 1);
  if (quadratic.matrix.size() != width * width) fail("a quadratic form's matrix does not match its features");
  for (const Feature& feature : quadratic.features) check(feature, inputs);
  check_range(quadratic.matrix, kMostValue, "a matrix entry");
}

void check_form(const Sum& sum, std::span<const Input> /*inputs*/) {
  if (sum.weights.size() != sum.parts.size()) fail("a sum needs one weight for each part");
  check_range({&sum.intercept, 1}, kMostValue, "an intercept");
  check_range(sum.weights, kMostValue, "a part's weight");
}

void check_form(const Average& average, std::span<const Input> /*inputs*/) {
  if (average.parts.empty()) fail("an average needs at least one part");
}

void check_form(const Cascade& cascade, std::span<const Input> /*inputs*/) {
  if (cascade.cuts.size() + 1 != cascade.parts.size()) fail("a cascade needs a cut for each stage but the last");
  check_range(cascade.cuts, kMostValue, "a stage's cut");
}

void check_form(const Trees& trees, std::span<const Input> inputs) {
  if (trees.parts.size() > kMaxColumns)
    fail("trees read {} scores, and the limit is {}", trees.parts.size(), kMaxColumns);
  for (const std::uint32_t input : trees.inputs) {
    if (input >= inputs.size()) fail("a tree reads input {} of {}", input, inputs.size());
  }
  for (const Tree& tree : trees.trees) check(tree, trees.inputs.size() + trees.parts.size());
}

}  // namespace

void check(const Scorer& scorer, std::span<const Input> inputs) {
  std::visit(
      [&](const auto& form) {
        check_form(form, inputs);
        if constexpr (requires { form.parts; }) {
          for (const Scorer& part : form.parts) check(part, inputs);
        }
      },
      scorer.form);
}

Scorer rescaled(Scorer scorer, double slope, double shift) {
  if (auto* sum = std::get_if<Sum>(&scorer.form)) {
    sum->intercept = bounded(slope * sum->intercept + shift);
    for (float& weight : sum->weights) weight = bounded(slope * weight);
    return scorer;
  }
  auto* additive = std::get_if<Additive>(&scorer.form);
  if (additive == nullptr) return {Sum{bounded(shift), {bounded(slope)}, {std::move(scorer)}}};
  additive->intercept = bounded(slope * additive->intercept + shift);
  for (Feature& term : additive->terms) {
    for (float& value : term.values) value = bounded(slope * value);
    term.missing = bounded(slope * term.missing);
  }
  return scorer;
}

void score(const Scorer& scorer, const Rows& rows, std::span<float> log_odds) {
  for (std::size_t first = 0; first < rows.count; first += kBlock) {
    const std::size_t count = std::min(kBlock, rows.count - first);
    std::visit([&](const auto& form) { score_block(form, rows.slice(first, count), log_odds.subspan(first, count)); },
               scorer.form);
  }
}

void probabilities(std::span<const float> log_odds, std::span<float> out) { simd::sigmoid(log_odds, out.data()); }

}  // namespace hanse
