// The closed set of questions that a bank answers: public parameters plus a privacy cost.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "common/base/digest.hpp"
#include "common/model/schema.hpp"
#include "common/privacy/fold.hpp"
#include "common/privacy/noise.hpp"

namespace hanse {

struct Moments {};
struct Gradient {};
struct Histogram {};
struct LocalFit {};

enum class QueryKind : std::uint8_t { moments, gradient, histogram, local_fit };
template <>
inline constexpr auto kNames<QueryKind> = std::array{"moments", "gradient", "histogram", "local_fit"};

/// What the coordinator says that a query is for. It is shown in reports and has no bearing on privacy.
enum class Purpose : std::uint8_t { scaling, training, threshold, evaluation };
template <>
inline constexpr auto kNames<Purpose> = std::array{"scaling", "training", "threshold", "evaluation"};

struct Query {
  std::uint32_t run = 0;  // With the job and the sequence, the query's identity.
  std::uint32_t sequence = 0;
  Purpose purpose = Purpose::training;
  Fold fold = Fold::train;
  Cost cost;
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
