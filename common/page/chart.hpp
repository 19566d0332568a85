// Charts, described as data and drawn in the reader's browser by the embedded Chart.js.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/page/page.hpp"

namespace hanse {

struct ChartAxis {
  std::string label;
  bool logarithmic = false;
  std::optional<double> least;
  std::optional<double> most;
  std::vector<double> ticks;  // Chosen for the data where empty.
};

struct ChartPoint {
  double x = 0;
  double y = 0;
  std::optional<double> low;  // With `high`, a band around the line.
  std::optional<double> high;
  bool hollow = false;
};

enum class Stroke : std::uint8_t { marked, solid, dashed, dotted, points };
template <>
inline constexpr auto kNames<Stroke> = std::array{"marked", "solid", "dashed", "dotted", "points"};

struct Line {
  std::string name;
  std::vector<ChartPoint> points;
  Stroke stroke = Stroke::solid;
  std::optional<int> colour;  // A place in the palette, or kGrey. The default is the line's own place.
};

inline constexpr int kGrey = -1;

struct LineChart {
  std::string title;
  ChartAxis x;
  ChartAxis y;
  std::vector<Line> lines;
};

struct Bars {
  std::string name;
  std::vector<double> values;  // One for each group.
  std::optional<int> colour;
};

struct BarChart {
  std::string title;
  std::vector<std::string> groups;
  ChartAxis y;
  std::vector<Bars> bars;
  bool stacked = false;
};

Html chart(const LineChart& lines);
Html chart(const BarChart& bars);

}  // namespace hanse
