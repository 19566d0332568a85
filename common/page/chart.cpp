#include "common/page/chart.hpp"

#include <nlohmann/json.hpp>

namespace hanse {
namespace {

using nlohmann::json;

/// Five significant digits are finer than a pixel and keep the page small.
double rounded(double value) { return std::strtod(fmt::format("{:.5g}", value).c_str(), nullptr); }

json describe(const ChartAxis& axis) {
  json described{{"label", axis.label}, {"logarithmic", axis.logarithmic}, {"ticks", axis.ticks}};
  if (axis.least) described["least"] = *axis.least;
  if (axis.most) described["most"] = *axis.most;
  return described;
}

json describe(const ChartPoint& point) {
  json described{{"x", point.x}, {"y", rounded(point.y)}};
  if (point.low) described["low"] = rounded(*point.low);
  if (point.high) described["high"] = rounded(*point.high);
  if (point.hollow) described["hollow"] = true;
  return described;
}

Html figure(const std::string& title, const json& description) {
  return html(
      "<figure><figcaption>{0}</figcaption><div class='chart'>"
      "<canvas role='img' aria-label='{0}' data-chart='{1}'></canvas></div></figure>\n",
      title, description.dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace

Html chart(const LineChart& lines) {
  json series = json::array();
  for (const Line& line : lines.lines) {
    json points = json::array();
    for (const ChartPoint& point : line.points) points.push_back(describe(point));
    series.push_back({{"name", line.name},
                      {"points", points},
                      {"stroke", name_of(line.stroke)},
                      {"colour", line.colour.value_or(series.size())}});
  }
  return figure(lines.title, {{"x", describe(lines.x)}, {"y", describe(lines.y)}, {"lines", series}});
}

Html chart(const BarChart& bars) {
  json series = json::array();
  for (const Bars& one : bars.bars) {
    series.push_back({{"name", one.name}, {"values", one.values}, {"colour", one.colour.value_or(series.size())}});
  }
  return figure(bars.title,
                {{"groups", bars.groups}, {"y", describe(bars.y)}, {"bars", series}, {"stacked", bars.stacked}});
}

}  // namespace hanse
