// The frame and building blocks of every page: one file that opens offline, fits a phone and prints.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/names.hpp"
#include "common/page/html.hpp"

namespace hanse {

struct Page {
  std::string title;
  Html subtitle;
  Html body;
  int refresh_seconds = 0;  // For a page that a server keeps current.
};

/// The whole document. Chart.js is embedded only where the body has a chart.
std::string render(const Page& page);

enum class Tone : std::uint8_t { plain, good, warning, bad };
template <>
inline constexpr auto kNames<Tone> = std::array{"plain", "good", "warning", "bad"};

Html section(const Html& heading, const Html& content);
Html paragraph(const Html& content);
Html small_print(const Html& content);
Html bullets(const std::vector<Html>& items);
Html notice(Tone tone, const Html& content);
Html badge(Tone tone, const Html& content);
/// Hashes, paths and commands.
Html code(const Html& content);
/// A bar that is filled to `share` of its length.
Html meter(double share);
/// Blocks side by side, or one under another on a narrow screen.
Html side_by_side(const std::vector<Html>& blocks);

struct Fact {
  Html name;
  Html value;
  Html remark;
};

/// A few large figures in a row.
Html headline_figures(const std::vector<Fact>& figures);
Html fact_list(const std::vector<Fact>& facts);

struct Heading {
  Html text;
  bool numeric = false;  // Aligned to the right.
};

Html table(const std::vector<Heading>& headings, const std::vector<std::vector<Html>>& rows);

}  // namespace hanse
