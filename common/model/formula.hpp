// Arithmetic on a row's own columns, such as (old_balance - amount) / abs(`new balance`).
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hanse {

class Formula {
 public:
  enum class Operation : std::uint8_t { number, column, negate, abs, log, add, subtract, multiply, divide };
  struct Step {
    Operation operation;
    double number = 0;
    std::size_t column = 0;
  };

  /// Takes numbers, names, + - * /, brackets, abs() and log(). Fails on anything else.
  explicit Formula(std::string_view text);

  const std::vector<std::string>& columns() const { return columns_; }
  /// In postfix order.
  const std::vector<Step>& steps() const { return steps_; }
  /// `values` has `rows` numbers for each of columns(). A result may be infinite or NaN.
  std::vector<double> evaluate(std::span<const std::vector<double>> values, std::size_t rows) const;

 private:
  class Parser;

  std::vector<std::string> columns_;
  std::vector<Step> steps_;
};

}  // namespace hanse
