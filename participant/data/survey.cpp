#include "participant/data/survey.hpp"

#include <algorithm>
#include <bit>

#include "common/base/calendar.hpp"
#include "participant/data/columns.hpp"

namespace hanse {
namespace {

constexpr std::size_t kHashesKept = 4096;

template <class T>
void vote(Votes& votes, const Readings<T>& readings) {
  votes.first += !readings.second;
  votes.second += !readings.first;
  votes.ambiguous += readings.ambiguous();
}

bool is_measure(std::string_view cell) {
  const std::size_t space = cell.find(' ');
  if (space == cell.npos || cell.find(' ', space + 1) != cell.npos) return false;
  const auto before = cell.substr(0, space);
  const auto after = cell.substr(space + 1);
  constexpr std::size_t kLongestUnit = 3;
  return (after.size() <= kLongestUnit && read_number(before).any()) ||
         (before.size() <= kLongestUnit && after.find_first_of(".,") != after.npos && read_number(after).any());
}

/// A number counts by its value, so that its notation does not matter. Only its `text` tells long identifiers apart.
template <class Text>
void add_number(Survey& survey, double value, const Text& text) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(double)>>(value + 0.0);
  survey.distinct.add(std::abs(value) < 0x1p53 ? hash_cell({bytes.data(), bytes.size()}) : hash_cell(text()));
  ++survey.numbers;
  survey.fractions += value != std::floor(value);
  survey.lowest = std::min(survey.lowest, value);
  survey.highest = std::max(survey.highest, value);
}

void add_cell(Survey& survey, std::string_view cell, const CsvFormat& format) {
  if (is_missing_quantity(cell, format)) return;
  if (const auto number = read_number(cell); number.any()) {
    add_number(survey, number.under(format.decimal).value_or(number.first ? *number.first : *number.second),
               [&] { return cell; });
    vote(survey.decimal, number);
    return;
  }
  survey.distinct.add(hash_cell(cell));
  if (const auto moment = read_moment(cell); moment.any()) {
    ++survey.moments;
    vote(survey.date_order, moment);
  } else {
    ++survey.texts;
    survey.measures += is_measure(cell);
    if (survey.words.size() < Survey::kWordsKept) survey.words.emplace(cell);
  }
}

Survey survey_field(const Field& field) {
  Survey survey;
  if (field.has_typed_numbers()) {
    const std::vector<double> numbers = typed_numbers(field, FloatDigits::stored);
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      if (std::isfinite(numbers[row])) add_number(survey, numbers[row], [&] { return field.text(row); });
      if (std::isinf(numbers[row])) add_cell(survey, field.text(row), field.format);
    }
  } else if (field.has_typed_moments()) {
    // No verdict on such a column asks how many of them differ.
    for (const auto& moment : decode_moments(field)) survey.moments += moment.has_value();
  } else {
    for (std::size_t row = 0; row < field.size(); ++row) add_cell(survey, field[row], field.format);
  }
  return survey;
}

std::vector<Survey> survey_rows(const RowStretch& stretch, std::span<const std::size_t> fields,
                                const CsvFormat& format) {
  std::vector<Survey> surveys(fields.size());
  std::ranges::transform(fields, surveys.begin(),
                         [&](std::size_t field) { return survey_field({stretch, field, format}); });
  return surveys;
}

Votes total(std::span<const Survey> surveys, Votes Survey::* which) {
  Votes votes;
  for (const Survey& survey : surveys) votes.add(survey.*which);
  return votes;
}

template <class Convention>
void settle(std::optional<Convention>& convention, const Votes& votes) {
  if (!convention && votes.first != votes.second) convention = static_cast<Convention>(votes.second > votes.first);
}

}  // namespace

void DistinctCount::add(std::uint64_t hash) {
  if (hash > ceiling_ || !hashes_.insert(hash).second || hashes_.size() < 2 * kHashesKept) return;
  ceiling_ = last_kept();
  erase_if(hashes_, [&](std::uint64_t each) { return each > ceiling_; });
}

void DistinctCount::add(const DistinctCount& other) {
  for (const std::uint64_t hash : other.hashes_) add(hash);
}

std::uint64_t DistinctCount::last_kept() const {
  std::vector<std::uint64_t> all(hashes_.begin(), hashes_.end());
  std::ranges::nth_element(all, all.begin() + kHashesKept - 1);
  return all[kHashesKept - 1];
}

double DistinctCount::estimate() const {
  if (hashes_.size() < kHashesKept) return static_cast<double>(hashes_.size());
  return (kHashesKept - 1) * 0x1p64 / static_cast<double>(last_kept());
}

void Votes::add(const Votes& other) {
  first += other.first;
  second += other.second;
  ambiguous += other.ambiguous;
}

void Survey::add(const Survey& other) {
  numbers += other.numbers;
  fractions += other.fractions;
  moments += other.moments;
  texts += other.texts;
  measures += other.measures;
  if (words.size() < kWordsKept) words.insert(other.words.begin(), other.words.end());
  lowest = std::min(lowest, other.lowest);
  highest = std::max(highest, other.highest);
  distinct.add(other.distinct);
  decimal.add(other.decimal);
  date_order.add(other.date_order);
}

std::vector<Survey> survey_head(RowSource& file, std::span<const std::size_t> fields) {
  try {
    return survey_rows(file.outline().head, fields, file.format());
  } catch (const BadRow&) {
    return survey_file(file, fields);  // It meets the same fault, and knows where that is.
  }
}

std::vector<Survey> survey_file(RowSource& file, std::span<const std::size_t> fields) {
  std::vector<Survey> surveys(fields.size());
  if (fields.empty()) return surveys;
  file.scan([&](const RowStretch& stretch) {
    return [&surveys, part = survey_rows(stretch, fields, file.format())] {
      for (std::size_t index = 0; index < part.size(); ++index) surveys[index].add(part[index]);
    };
  });
  return surveys;
}

CsvFormat settle_format(const RowSource& file, std::span<const Survey> surveys) {
  CsvFormat format = file.format();
  settle(format.decimal, total(surveys, &Survey::decimal));
  settle(format.date_order, total(surveys, &Survey::date_order));
  if (!format.decimal && file.outline().separator == ',') format.decimal = Decimal::point;
  return format;
}

CsvFormat settle_format(RowSource& file, std::span<const std::size_t> fields) {
  const auto surveys = survey_head(file, fields);
  const CsvFormat format = settle_format(std::as_const(file), surveys);
  const bool ambiguous = (!format.decimal && total(surveys, &Survey::decimal).undecided()) ||
                         (!format.date_order && total(surveys, &Survey::date_order).undecided());
  return ambiguous && file.outline().can_rescan ? settle_format(std::as_const(file), survey_file(file, fields))
                                                : format;
}

// Most DDMMYY dates are valid as YYMMDD too. They give themselves away by spreading their days over decades.
void check_year_first(const RowSource& file, std::size_t field, std::size_t rows,
                      const std::function<int(std::size_t)>& day_in_row) {
  constexpr int kLongLog = 12 * 365;
  if (file.format().date_order || file.outline().head.size() == 0) return;
  if (without_zero_fraction(Field(file.outline().head, field, file.format()).text(0)).size() != 6) return;
  const auto extent = [&](const auto& measure) {
    int least = INT32_MAX, most = INT32_MIN;
    for (std::size_t row = 0; row < rows; ++row) {
      const int value = measure(day_in_row(row));
      std::tie(least, most) = std::pair(std::min(least, value), std::max(most, value));
    }
    return most - least;
  };
  const int days = extent(std::identity());
  if (days < kLongLog || 365 * extent([](int day) { return Date(day).of_month; }) >= days) return;
  fail("{}: the dates in {} could start with their year or their day: say which with --date-order ymd or dmy",
       file.name(), shown(file.outline().columns[field]));
}

}  // namespace hanse
