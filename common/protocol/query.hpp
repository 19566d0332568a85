// The closed set of questions that a bank answers: public parameters plus a privacy cost.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "common/base/digest.hpp"
#include "common/model/schema.hpp"
#include "common/model/scorer.hpp"
#include "common/privacy/fold.hpp"
#include "common/privacy/noise.hpp"

namespace hanse {

/// Optimal subsampling (Wang, Zhu, Ma 2018) with a released pilot and a public normaliser. A row stays with probability
/// min(1, r · min(‖x‖, cap) / tau), where r is |y − p|, or p(1 − p) for curvature, under the query's own scorer.
struct Importance {
  float tau = 1;
  float cap = 1;              // Lets a bank rule out most rows without computing their vectors.
  std::vector<float> metric;  // Empty for mVc. For mMSE, the square matrix that multiplies x before the norm.
};

/// Labels an unlabelled row by its log-odds under a released model. Between the thresholds it stays unlabelled.
struct PseudoLabels {
  Scorer teacher;
  float genuine_under = 0;
  float fraud_from = 0;
  float weight = 1;   // Multiplies the class's weight. At most one.
  bool only = false;  // Leaves out the rows that have a label of their own.
};

/// Drops a row whose log-odds under a released model are under its class's cut, as a stage of a cascade does.
struct Sieve {
  Scorer scorer;
  std::array<float, 2> cuts{};  // For a genuine row and for a fraud.
};

/// Which labelled rows count, and how much. It is a function of the row, these parameters and the row's own coin.
struct Selection {
  std::array<float, 2> rates{1, 1};    // The chance that a genuine row and a fraud stay. Sums are not corrected for it.
  std::array<float, 2> weights{1, 1};  // Of a genuine row and of a fraud.
  std::optional<Importance> importance;  // Where there are residuals. In a histogram, ‖x‖ is the cap.
  std::optional<PseudoLabels> pseudo_labels;
  std::vector<Sieve> sieves;  // They see pseudo-labels as labels.
};

/// A row's vector x: a one and then its features, multiplied by a square row-major matrix if there is one.
struct Design {
  std::vector<Feature> features;
  std::vector<float> transform;

  std::size_t width() const { return features.size() + 1; }
};

// Each `clip` bounds a unit's contribution, in the L1 norm under Laplace noise and the L2 norm under Gaussian noise.
// A matrix is sent as its upper triangle, row by row.

/// Σ x, or Σ xxᵀ, over the genuine rows and then over the frauds.
struct Moments {
  Design design;
  bool products = false;
  double clip = 1;
};

/// The squared hinge is scaled to meet the logistic loss at zero: for |y − p| it has max(0, 1/2 ∓ log-odds / 4), and
/// for p(1 − p) a quarter wherever that is positive. Its margin is therefore 2 in log-odds.
enum class Loss : std::uint8_t { logistic, squared_hinge };
template <>
inline constexpr auto kNames<Loss> = std::array{"logistic", "squared_hinge"};
inline constexpr float kHingeMargin = 2;

/// Σ (y − p)x, or the curvature Σ p(1 − p)xxᵀ, with p from the scorer.
struct Gradient {
  Design design;
  Scorer scorer;
  bool curvature = false;
  double clip = 1;
  Loss loss = Loss::logistic;
};

/// What a unit adds to an axis of the log itself: the size of each row's amount, each month in which it has a row (as
/// Date::month), its number of rows in each such month, its number of rows, or its number of such months.
enum class LogMeasure : std::uint8_t { amount, month, rows_in_month, rows, months };

/// A number's cells lie between its edges, and a last one is for missing values. A category's cells are its levels.
struct Axis {
  std::optional<std::uint32_t> input;  // A column of the histogram. None: the scorer's log-odds.
  std::vector<float> edges;
  std::uint32_t levels = 0;
  std::optional<LogMeasure> measure;  // In place of an input. Every row then counts as genuine, labelled or not.

  std::size_t cells() const { return levels > 0 ? levels : edges.size() + 2; }
};

/// For each group and each axis in turn, the weight of the genuine rows in each cell and then that of the frauds. Its
/// columns are the schema's inputs and then the log-odds of each part.
struct Histogram {
  std::vector<Axis> axes;
  Scorer scorer;
  double clip = 1;  // Of a unit's weight on each axis.
  /// Weighs a row by the scorer's odds against its label, up to one. The two classes then weigh the same wherever the
  /// scorer is right, and the log of their ratio is its error.
  bool residuals = false;
  std::vector<Scorer> parts;
  Tree tree;  // Over the columns. A leaf's value is its group, from 0. Without a tree, there is one group.

  std::size_t groups() const;
  std::size_t group_size() const;
};

/// The θ that minimises Σ logistic loss(pilot + θ·x) + penalty · ‖θ‖² / 2. The clip is always in the L2 norm.
struct LocalFit {
  Design design;
  Scorer pilot;
  double penalty = 1;
  double clip = 1;

  /// The fit stops once its gradient's norm is certainly within this.
  double tolerance() const { return clip / 16; }
  /// A longer vector is shortened to this, which bounds the rounding error.
  double longest() const { return 4 * clip; }
  /// The least penalty at which the tolerance is certain to be reached.
  double least_penalty() const;
};

inline constexpr std::size_t kMostRows = std::size_t{1} << 27;  // In a silo. Sums then stay under 2^53.
inline constexpr std::size_t kMostUnitRows = 4096;  // A query reads no more of one customer's selected rows.
inline constexpr std::size_t kMostFeatures = 4096;
inline constexpr std::size_t kMostWidth = 256;  // Of a vector that meets a matrix or makes one.
inline constexpr std::size_t kMostSieves = 32;
inline constexpr std::size_t kMostEdges = 255;
inline constexpr std::size_t kMostGroups = 128;
inline constexpr std::size_t kMostValues = std::size_t{1} << 20;  // In an answer.
inline constexpr double kMostPilot = 30;                          // LocalFit clamps its pilot's log-odds to this.

enum class QueryKind : std::uint8_t { moments, gradient, histogram, local_fit };
template <>
inline constexpr auto kNames<QueryKind> = std::array{"moments", "gradient", "histogram", "local_fit"};

/// What the coordinator says that a query is for. It is shown in reports and has no bearing on privacy.
enum class Purpose : std::uint8_t { scaling, training, threshold, evaluation, profile };
template <>
inline constexpr auto kNames<Purpose> = std::array{"scaling", "training", "threshold", "evaluation", "profile"};

struct Query {
  std::uint32_t run = 0;  // With the job and the sequence, the query's identity.
  std::uint32_t sequence = 0;
  Purpose purpose = Purpose::training;
  Fold fold = Fold::train;
  Cost cost;
  Selection selection;
  std::variant<Moments, Gradient, Histogram, LocalFit> body;

  QueryKind kind() const { return static_cast<QueryKind>(body.index()); }
};

/// A noised sum: all that ever leaves a bank.
struct Answer {
  std::vector<std::int64_t> values;
  bool operator==(const Answer&) const = default;
};

/// What follows from a query's public parameters alone. The bank works it out for itself.
struct Shape {
  std::size_t size = 0;
  Sensitivity sensitivity;
  double step = 1;  // The real value of one integer step.
};

/// Refuses, with the reason, a query that is malformed, degenerate or past a limit. It never looks at rows.
void check(const Query& query, const Schema& schema);
Shape shape_of(const Query& query);

/// A query's one byte form, for the wire and for hashing. Decoding is safe on hostile bytes.
Bytes encode(const Query& query);
Query decode_query(std::string_view bytes);

}  // namespace hanse
