#include "participant/data/verdict.hpp"

#include <algorithm>
#include <cctype>

namespace hanse {
namespace {

using Words = std::vector<std::string>;
using Vocabulary = std::initializer_list<std::string_view>;

/// Fewer values say nothing by being all different.
constexpr double kFewValues = 20;

/// customerID, customer_id and "Customer Id" all give customer, id.
Words words_of(const std::string& name) {
  Words words;
  unsigned char previous = ' ';
  const auto in_word = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte >= 0x80; };
  for (const unsigned char byte : name) {
    if (in_word(byte)) {
      if (!in_word(previous) || (std::isupper(byte) != 0 && std::islower(previous) != 0)) words.emplace_back();
      words.back() += static_cast<char>(std::tolower(byte));
    }
    previous = byte;
  }
  return words;
}

bool is_among(const std::string& word, Vocabulary vocabulary) {
  return std::ranges::find(vocabulary, word) != vocabulary.end();
}

/// Whatever the letter case, so that TransactionDate and TRANSACTIONDATE are alike.
bool mentions(const std::string& name, Vocabulary stems) {
  const std::string key = match_key(name);
  return std::ranges::any_of(stems, [&](std::string_view stem) { return key.find(stem) != key.npos; });
}

bool names_customer(const std::string& name) {
  const Words words = words_of(name);
  return !words.empty() && is_among(words.front(), {"account", "cardholder", "client", "cust", "customer", "user"}) &&
         (words.size() == 1 || (words.size() == 2 && is_among(words.back(), {"id", "no", "nr", "num", "number"})));
}

bool names_identifier(const std::string& name) {
  if (names_customer(name)) return true;
  const Words words = words_of(name);
  std::string joined;
  for (const std::string& word : words) joined += word;
  for (const std::string_view owner :
       {"account", "acct", "card", "cc", "client", "cust", "customer", "device", "merchant", "order", "payment", "row",
        "terminal", "trans", "transaction", "tx", "txn", "user"}) {
    if (joined.starts_with(owner) && is_among(joined.substr(owner.size()), {"id", "no", "nr", "num", "number"}))
      return true;
  }
  return !words.empty() && (is_among(words.back(), {"id", "uuid", "guid", "iban"}) || joined == "index");
}

bool names_money(const std::string& name) {
  return mentions(name, {"amount", "amt", "balance", "price", "income", "salary", "value", "total", "limit", "cents"});
}

bool names_time(const std::string& name) {
  return mentions(name, {"time", "date", "epoch", "second", "minute", "hour", "day", "step", "created"}) ||
         std::ranges::any_of(words_of(name),
                             [](const std::string& word) { return is_among(word, {"ts", "dt", "at"}); });
}

/// Such as mcc, zip or response_code, but not a measure that is taken for each of them, such as count_by_mcc.
bool names_code(const std::string& name) {
  const Words words = words_of(name);
  const auto measures = [](const std::string& word) {
    return is_among(word,
                    {"avg", "by",  "cnt",    "count", "distinct", "freq", "in",    "max",   "mean", "min", "n",
                     "nb",  "num", "number", "per",   "risk",     "same", "score", "since", "sum",  "to",  "unique"});
  };
  if (words.empty() || std::ranges::any_of(words, measures)) return false;
  const Vocabulary stems{"category", "channel", "code", "country", "currency", "mcc", "naics", "type", "zip"};
  return std::ranges::any_of(stems, [&](std::string_view stem) { return words.back().ends_with(stem); });
}

/// A few values of three digits or more, thinly spread over their range.
bool looks_like_codes(const Survey& survey, double distinct) {
  return survey.lowest >= 100 && survey.highest < 100 * survey.lowest &&
         survey.highest - survey.lowest > 5 * distinct && 4 * distinct < static_cast<double>(survey.numbers);
}

/// A float has 24 bits. Where fewer than 12 are left for the column's range, the values are read from their lowest.
double offset_for(const Survey& survey) {
  const double size = std::max(std::abs(survey.lowest), std::abs(survey.highest));
  const bool exact = survey.fractions == 0 && size <= 0x1p24;
  return !exact && size > 0x1p12 * (survey.highest - survey.lowest) ? std::trunc(survey.lowest) : 0;
}

/// Numbers among words: either codes such as 1, 2, X, or a number column with bad cells, which reading will report.
bool holds_numbers(const Survey& survey, double distinct) {
  const std::size_t others = survey.filled() - survey.numbers;
  if (others <= 1) return survey.numbers > others;
  if (distinct <= kFewValues) return others * 20 < survey.filled();
  return others < survey.numbers || (survey.words.size() < Survey::kWordsKept && survey.moments < survey.numbers);
}

/// Unique whole numbers that fill their range, or that are long and all of one length.
bool looks_like_serial_numbers(const Survey& survey, double distinct) {
  const auto count = static_cast<double>(survey.numbers);
  if (count < kFewValues || distinct < 0.95 * count || survey.lowest < 0) return false;
  const bool long_alike =
      survey.lowest >= 1e6 && std::floor(std::log10(survey.lowest)) == std::floor(std::log10(survey.highest));
  // Seconds and milliseconds since 1970, from 2001 to 2039.
  const auto within = [&](double unit) { return survey.lowest >= 1e9 * unit && survey.highest < 2.2e9 * unit; };
  return survey.highest - survey.lowest < 2 * count || (long_alike && !within(1) && !within(1e3));
}

}  // namespace

ColumnVerdict judge(const std::string& name, Hint hint, const Survey& survey) {
  if (hint == Hint::category) return {.kind = ColumnKind::category, .checks_itself = true};
  if (survey.filled() == 0) return {.left_out = "it has no values"};
  const double distinct = survey.distinct.estimate();
  const bool near_unique = distinct >= kFewValues && 2 * distinct > static_cast<double>(survey.filled());
  const bool many = near_unique || distinct > kInferredLevels;
  const bool identifier = hint == Hint::none && names_identifier(name);
  const bool money = hint == Hint::amount || (!identifier && names_money(name));
  const bool time = hint == Hint::time || (!identifier && names_time(name));

  if (2 * survey.moments > survey.filled() && hint != Hint::amount) {
    return {.kind = ColumnKind::timestamp, .checks_itself = !survey.date_order.undecided()};
  }
  if (identifier && many && survey.fractions == 0) {
    return {.left_out = fmt::format("an identifier by its name (--category keeps it{})",
                                    names_customer(name) ? "; --customer makes it the unit of privacy" : "")};
  }
  // An amount or a time that cannot be read is reported, and never left out as if it were an identifier.
  if (hint == Hint::amount || holds_numbers(survey, distinct) || (many && 2 * survey.measures > survey.filled()) ||
      (near_unique && is_named_amount(name))) {
    const bool whole = !money && !time && survey.fractions + survey.texts == 0;
    if (whole && looks_like_serial_numbers(survey, distinct)) {
      return {.left_out = "a row number or identifier: whole numbers, nearly all different"};
    }
    const bool repeats = 2 * distinct <= static_cast<double>(survey.filled());
    const bool named_code = whole && (identifier || names_code(name));
    // Two codes are as well a number as a category.
    if (named_code && repeats && distinct > 2) return {.kind = ColumnKind::category};
    const double offset = offset_for(survey);
    const bool may_change = identifier || named_code || (whole && !repeats) || survey.decimal.undecided();
    return {.offset = offset,
            .checks_itself = offset == 0 && !may_change,
            .may_be_codes = whole && distinct > 2 && looks_like_codes(survey, distinct)};
  }
  if (hint == Hint::time || (near_unique && survey.moments > 0 && time)) return {.kind = ColumnKind::timestamp};
  if (near_unique || distinct > kMostCategoryValues) {
    return {.left_out = fmt::format("an identifier or free text: about {:.0f} different values (--category keeps it)",
                                    distinct)};
  }
  return {.kind = ColumnKind::category, .checks_itself = !identifier && survey.texts == survey.filled()};
}

bool is_named_amount(const std::string& name) {
  std::string joined;
  for (const std::string& word : words_of(name)) joined += word;
  for (const std::string_view word : {"amount", "amt"}) {
    const std::size_t at = joined.find(word);
    if (at != joined.npos && is_among(joined.substr(0, at), {"", "tx", "txn", "trans", "transaction", "payment"}) &&
        is_among(joined.substr(at + word.size()), {"", "usd", "eur", "gbp", "chf"})) {
      return true;
    }
  }
  return false;
}

}  // namespace hanse
