#include "participant/queries/sums.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for_each.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>

#include "participant/queries/local_fit.hpp"
#include "participant/queries/tally.hpp"

namespace hanse {
namespace {

using Sums = std::vector<std::vector<double>>;  // For each question. Doubles hold whole numbers exactly below 2^53.

constexpr std::size_t kStretchBytes = 400'000;  // A stretch stays in a core's cache while each query reads it.
constexpr std::size_t kTasks = 16;

const Scorer* scorer_of(const Moments& /*moments*/) { return nullptr; }
const Scorer* scorer_of(const Gradient& gradient) { return &gradient.scorer; }
const Scorer* scorer_of(const Histogram& histogram) {
  return !histogram.residuals &&
                 std::ranges::all_of(histogram.axes, [](const Axis& axis) { return axis.input.has_value(); })
             ? nullptr
             : &histogram.scorer;
}

void add_stretch(const Stretch& stretch, const Question& question, bool bounded, std::vector<double>& sums) {
  const Query& query = *question.query;
  const Shape shape = shape_of(query);
  sums.resize(shape.size);
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (!std::is_same_v<Body, LocalFit>) {
          thread_local Sample sample;
          Tally into{.sums = sums};
          if (bounded) into.bound = {body.clip, shape.step, mechanism_of(query.cost)};
          if constexpr (std::is_same_v<Body, Histogram>) {
            if (body.axes.front().measure) return tally_log(body, stretch, into);
          }
          sample.draw(stretch, query.selection, scorer_of(body), question.coin_key,
                      [&] { tally(body, query.selection, sample, into); });
        }
      },
      query.body);
}

Sums merged(Sums left, const Sums& right) {
  for (std::size_t question = 0; question < left.size(); ++question) {
    left[question].resize(std::max(left[question].size(), right[question].size()));
    for (std::size_t i = 0; i < right[question].size(); ++i) left[question][i] += right[question][i];
  }
  return left;
}

/// Moves into `kept` the rough scores that these questions use, and says where each one's are.
std::vector<std::int8_t*> rough_scores(const FoldRows& rows, Fold fold, std::span<const Question> questions,
                                       ScoreMemo::Scores& kept) {
  ScoreMemo::Scores last = rows.memo->exchange({});
  std::vector<std::int8_t*> places(questions.size());
  for (std::size_t q = 0; q < questions.size() && kept.size() < ScoreMemo::kMostScorers; ++q) {
    const Query& query = *questions[q].query;
    const auto* histogram = std::get_if<Histogram>(&query.body);
    // The rows that are ruled out decide which of a customer's are read, so those are ruled out exactly.
    if (query.fold != fold || histogram == nullptr || !query.selection.importance || !rows.table.customers.empty())
      continue;
    const Bytes key = sha256(encode({.body = Histogram{.scorer = histogram->scorer}}));
    kept.insert(last.extract(key));
    places[q] = kept.try_emplace(key, rows.table.size(), ScoreMemo::kUnknown).first->second.data();
  }
  return places;
}

// The tasks and the order of merging depend on the number of rows alone, so unbounded sums are repeatable too.
Sums sum_fold(const Silo& silo, Fold fold, std::span<const Question> questions, bool bounded) {
  const auto is_asked = [&](const Question& q) {
    return q.query->fold == fold && q.query->kind() != QueryKind::local_fit;
  };
  const FoldRows& rows = silo.fold(fold);
  const std::size_t size = std::ranges::any_of(questions, is_asked) ? rows.table.size() : 0;
  const std::size_t stride = std::max<std::size_t>(2048, kStretchBytes / (4 * rows.table.inputs.size() + 16));
  ScoreMemo::Scores kept;
  const std::vector<std::int8_t*> rough = rough_scores(rows, fold, questions, kept);
  Sums all = tbb::parallel_deterministic_reduce(
      tbb::blocked_range<std::size_t>(0, size, std::max<std::size_t>(2048, size / kTasks + 1)), Sums(questions.size()),
      [&](const tbb::blocked_range<std::size_t>& range, Sums sums) {
        const std::size_t last = unit_boundary(rows.table, range.end());
        for (std::size_t first = unit_boundary(rows.table, range.begin()), end = 0; first < last; first = end) {
          end = unit_boundary(rows.table, std::min(last, first + stride));
          for (std::size_t q = 0; q < questions.size(); ++q) {
            const Stretch stretch{&rows, first, end - first, rough[q] != nullptr ? rough[q] + first : nullptr};
            if (is_asked(questions[q])) add_stretch(stretch, questions[q], bounded, sums[q]);
          }
        }
        return sums;
      },
      merged);
  rows.memo->exchange(std::move(kept));
  return all;
}

Sums sum_all(const Silo& silo, std::span<const Question> questions, bool bounded) {
  Sums sums;
  for (const Question& question : questions) sums.emplace_back(shape_of(*question.query).size);
  for (const Fold fold : {Fold::train, Fold::validation, Fold::test}) {
    sums = merged(std::move(sums), sum_fold(silo, fold, questions, bounded));
  }
  std::vector<std::size_t> fits;
  for (std::size_t q = 0; q < questions.size(); ++q) {
    if (questions[q].query->kind() == QueryKind::local_fit) fits.push_back(q);
  }
  tbb::parallel_for_each(fits, [&](std::size_t q) {
    const Query& query = *questions[q].query;
    sums[q] = solve_local_fit(silo.fold(query.fold), questions[q], bounded);
    if (bounded) sums[q] = on_grid(std::move(sums[q]), query);
  });
  return sums;
}

}  // namespace

std::vector<ExactSum> bounded_sums(const Silo& silo, std::span<const Question> questions) {
  if (const RemoteRows* rows = silo.remote()) return rows->bounded_sums(questions);
  std::vector<ExactSum> exact;
  for (const auto& sum : sum_all(silo, questions, true)) exact.push_back({{sum.begin(), sum.end()}});
  return exact;
}

std::vector<std::vector<double>> unbounded_sums(const Silo& silo, std::span<const Question> questions) {
  return sum_all(silo, questions, false);
}

}  // namespace hanse
