#include "app/attack/probes.hpp"

namespace hanse::attack {
namespace {

constexpr std::size_t kOrdinaryRows = 8;
constexpr float kExtremeAmount = 1e30F;
constexpr double kClip = 0.01;  // Under a twentieth of what one planted row adds to any probe.

/// The planted row's vector is (1, value). With a value of 1 its L1 and L2 norms differ, so clipping in the wrong norm
/// shows. A large value puts its products in one entry, where a bank's bound on their norm is tight.
Design design(float value) { return {.features = {{.knots = {0, kExtremeAmount}, .values = {0, value}}}}; }

Scorer constant(float log_odds) { return {Additive{.intercept = log_odds}}; }

}  // namespace

std::vector<Probe> probes() {
  const Scorer wrong = constant(-20);  // Certain that the planted fraud is genuine.
  const Gradient gradient{.design = design(1), .scorer = wrong, .clip = kClip};
  const Axis amounts{.input = 0, .edges = {kExtremeAmount / 2}};
  const Axis rows{.edges = {2}, .measure = LogMeasure::rows};
  // The tree splits on a part, and sends the planted rows to a leaf of their own.
  const Histogram leaves{.axes = {amounts},
                         .scorer = wrong,
                         .clip = kClip,
                         .residuals = true,
                         .parts = {{Additive{.terms = design(1).features}}},
                         .tree = {{.left = 1, .column = 1, .value = 0.5}, {.value = 0}, {.value = 1}}};
  return {
      {"moments", {.body = Moments{.design = design(1), .clip = kClip}}},
      {"moments, products", {.body = Moments{.design = design(100), .products = true, .clip = kClip}}},
      {"gradient", {.body = gradient}},
      {"gradient, subsampled", {.selection = {.importance = Importance{}}, .body = gradient}},
      {"gradient, curvature", {.body = Gradient{.design = design(100), .curvature = true, .clip = kClip}}},
      {"histogram", {.body = Histogram{.axes = {amounts, Axis{}}, .clip = kClip}}},
      {"histogram of residuals", {.selection = {.importance = Importance{}}, .body = leaves}},
      {"histogram of the log", {.body = Histogram{.axes = {rows, Axis{.measure = LogMeasure::amount}}, .clip = kClip}}},
      {"local fit", {.body = LocalFit{.design = design(1), .pilot = wrong, .clip = kClip}}},
  };
}

std::shared_ptr<const Silo> probe_silo(Unit unit, bool planted) {
  const bool customers = unit == Unit::customer;
  Table table{.inputs = {{}}};
  const auto add_row = [&](std::uint64_t customer, float amount, Label label) {
    table.inputs[0].push_back(amount);
    table.amounts.push_back(amount);
    table.times.push_back(0);
    table.labels.push_back(label);
    if (customers) table.customers.push_back(customer);
  };
  for (std::size_t row = 0; row < kOrdinaryRows; ++row) add_row(row / 2, static_cast<float>(row), Label::genuine);
  const std::size_t rows = customers ? kPlantedRows : 1;
  for (std::size_t row = 0; planted && row < rows; ++row) add_row(kOrdinaryRows, kExtremeAmount, Label::fraud);
  const Schema schema{.columns = {{"amount"}},
                      .label = "fraud",
                      .positive = "1",
                      .customer = customers ? "customer" : "",
                      .time = "time",
                      .amount = "amount"};
  return std::make_shared<Silo>(schema, std::move(table), FoldRule{.key = "attack", .validation = 0, .test = 0});
}

}  // namespace hanse::attack
