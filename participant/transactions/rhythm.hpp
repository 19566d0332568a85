// How well dates keep a period. Evidence is the logarithm of how much likelier they are in a series than by chance.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/calendar.hpp"
#include "common/base/names.hpp"

namespace hanse::transactions {

inline constexpr double kSameAmount = 0.01;

enum class Period : std::uint8_t { weekly, fortnightly, four_weekly, monthly, quarterly, half_yearly, yearly };

struct Rhythm {
  Period period;
  int days;    // The usual length.
  int months;  // Zero for a period that is counted in days.
  int slack;   // Days by which a step may be long or short.
  std::size_t least_payments;

  /// No step of this many periods is shorter or longer, whatever the lengths of the months.
  int shortest(int periods) const { return periods * days - slack - (months > 0 ? 2 : 0); }
  int longest(int periods) const { return periods * days + slack + (months > 0 ? 3 : 0); }
};

inline constexpr std::array<Rhythm, 7> kRhythms{{{Period::weekly, 7, 0, 2, 6},
                                                 {Period::fortnightly, 14, 0, 3, 5},
                                                 {Period::four_weekly, 28, 0, 2, 6},
                                                 {Period::monthly, 30, 1, 5, 4},
                                                 {Period::quarterly, 91, 3, 5, 4},
                                                 {Period::half_yearly, 182, 6, 5, 4},
                                                 {Period::yearly, 365, 12, 5, 3}}};

inline const Rhythm& rhythm_of(Period period) { return kRhythms.at(static_cast<std::size_t>(period)); }

inline constexpr int kLongestStep = 3;  // In periods, so two payments in a row may be missed.
/// A chain this long is no accident among payments on one day of the month.
inline constexpr std::size_t kLongChain = 12;
/// Chance reaches this about once in e⁹ = 8,000 tries.
inline constexpr double kEnoughEvidence = 9;
/// The least step_chance() of a payment that comes when it is due, or that only a weekend has moved.
inline constexpr double kOnTime = -1.7;

/// The log of the chance that a series' next payment after `from` is on `to`, `periods` later. Or minus infinity.
double step_chance(const Rhythm& rhythm, const Date& from, const Date& to, int periods);

/// Dates that follow each other in one rhythm.
struct Chain {
  const Rhythm* rhythm = nullptr;
  std::vector<std::uint32_t> members;  // In order of date.
  int periods = 0;                     // From the first to the last.
  double evidence = 0;

  /// At most one payment in four is missed.
  static bool is_steady(std::size_t paid, int over_periods) { return 4 * paid >= 3U * (over_periods + 1); }
  bool is_steady() const { return is_steady(members.size(), periods); }
};

/// The steady chain with the most evidence, in any rhythm, or one with no members. `dates` ascend strictly.
Chain best_chain(std::span<const Date> dates, int days_observed, std::size_t least_members);

/// Whether the last of these dates continues a series among the others.
bool ends_a_chain(std::span<const Date> dates, int days_observed);

}  // namespace hanse::transactions

template <>
inline constexpr auto hanse::kNames<hanse::transactions::Period> =
    std::array{"weekly", "fortnightly", "four-weekly", "monthly", "quarterly", "half-yearly", "yearly"};
