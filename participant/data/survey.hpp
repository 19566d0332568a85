// Counts what the cells of a column look like, before anything is assumed about them.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cmath>
#include <set>
#include <span>

#include "participant/data/row_source.hpp"

namespace hanse {

/// The number of distinct values from the smallest hashes: exact up to 4,096, and within about 2% above.
class DistinctCount {
 public:
  void add(std::uint64_t hash);
  void add(const DistinctCount& other);
  double estimate() const;

 private:
  /// The largest of the smallest hashes.
  std::uint64_t last_kept() const;
  boost::unordered_flat_set<std::uint64_t> hashes_;
  std::uint64_t ceiling_ = UINT64_MAX;
};

/// Cells that can be read under only one of two conventions, or under both with different results.
struct Votes {
  std::size_t first = 0;
  std::size_t second = 0;
  std::size_t ambiguous = 0;

  void add(const Votes& other);
  bool undecided() const { return ambiguous > 0 && first == second; }
};

struct Survey {
  static constexpr std::size_t kWordsKept = 4;

  std::size_t numbers = 0;
  std::size_t fractions = 0;  // Among the numbers.
  std::size_t moments = 0;
  std::size_t texts = 0;
  std::size_t measures = 0;     // Among the texts: a number with a unit.
  std::set<std::string> words;  // The first few texts.
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  DistinctCount distinct;
  Votes decimal;
  Votes date_order;

  std::size_t filled() const { return numbers + moments + texts; }
  void add(const Survey& other);
};

/// One survey for each of `fields`.
std::vector<Survey> survey_head(RowSource& file, std::span<const std::size_t> fields);
std::vector<Survey> survey_file(RowSource& file, std::span<const std::size_t> fields);

/// The file's format, with its decimal mark and date order wherever these columns show them.
CsvFormat settle_format(const RowSource& file, std::span<const Survey> surveys);
/// The same from the first rows of these fields, or from all rows where the first are ambiguous.
CsvFormat settle_format(RowSource& file, std::span<const std::size_t> fields);

/// Fails where a field's dates of six digits were read as YYMMDD, and look more like DDMMYY.
void check_year_first(const RowSource& file, std::size_t field, std::size_t rows,
                      const std::function<int(std::size_t)>& day_in_row);

}  // namespace hanse
