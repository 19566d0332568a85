#include "common/model/formula.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include "common/base/error.hpp"

namespace hanse {

class Formula::Parser {
 public:
  Parser(std::string_view text, Formula& formula) : text_(text), rest_(text), formula_(formula) {
    constexpr std::size_t kMostBytes = 1000;  // Also bounds the depth of the recursion.
    if (text.size() > kMostBytes) fail("a formula has {} bytes: the limit is {}", text.size(), kMostBytes);
  }

  void parse() {
    sum();
    if (!rest_.empty()) expected("one of + - * /");
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    fail("the formula '{}' needs {} at position {}", text_, what, text_.size() - rest_.size() + 1);
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void then(void (Parser::*operand)(), Operation operation) {
    (this->*operand)();
    formula_.steps_.push_back({operation});
  }

  void sum() {
    product();
    for (bool plus = false; (plus = take("+")) || take("-");)
      then(&Parser::product, plus ? Operation::add : Operation::subtract);
  }

  void product() {
    factor();
    for (bool times = false; (times = take("*")) || take("/");)
      then(&Parser::factor, times ? Operation::multiply : Operation::divide);
  }

  void bracket() {
    sum();
    if (!take(")")) expected("a closing bracket");
  }

  void factor() {
    if (take("-")) return then(&Parser::factor, Operation::negate);
    if (take("abs(")) return then(&Parser::bracket, Operation::abs);
    if (take("log(")) return then(&Parser::bracket, Operation::log);
    if (take("(")) return bracket();
    if (take("`")) {
      column(rest_.find('`'));
      if (!take("`")) expected("a closing `");
    } else if (!rest_.empty() && (std::isdigit(static_cast<unsigned char>(rest_[0])) != 0 || rest_[0] == '.')) {
      Step& step = formula_.steps_.emplace_back(Step{Operation::number});
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), step.number);
      if (error != std::errc()) expected("a number");
      rest_.remove_prefix(end - rest_.begin());
    } else {
      column(rest_.find_first_of("+-*/()`^%<>=, \t\n"));
    }
  }

  void column(std::size_t length) {
    const std::string_view name = rest_.substr(0, length);
    if (name.empty()) expected("a column or a number");
    rest_.remove_prefix(name.size());
    auto& columns = formula_.columns_;
    const std::size_t place = std::ranges::find(columns, name) - columns.begin();
    if (place == columns.size()) columns.emplace_back(name);
    formula_.steps_.push_back({.operation = Operation::column, .column = place});
  }

  std::string_view text_, rest_;
  Formula& formula_;
};

Formula::Formula(std::string_view text) { Parser(text, *this).parse(); }

std::vector<double> Formula::evaluate(std::span<const std::vector<double>> values, std::size_t rows) const {
  std::vector<std::vector<double>> stack;
  const auto change = [&](auto function) { std::ranges::transform(stack.back(), stack.back().begin(), function); };
  const auto combine = [&](auto function) {
    const std::vector<double> right = std::move(stack.back());
    stack.pop_back();
    std::ranges::transform(stack.back(), right, stack.back().begin(), function);
  };
  for (const Step& step : steps_) {
    switch (step.operation) {
      case Operation::number:
        stack.emplace_back(rows, step.number);
        break;
      case Operation::column:
        stack.push_back(values[step.column]);
        break;
      case Operation::negate:
        change(std::negate());
        break;
      case Operation::abs:
        change([](double x) { return std::abs(x); });
        break;
      case Operation::log:
        change([](double x) { return std::log(x); });
        break;
      case Operation::add:
        combine(std::plus());
        break;
      case Operation::subtract:
        combine(std::minus());
        break;
      case Operation::multiply:
        combine(std::multiplies());
        break;
      case Operation::divide:
        combine(std::divides());
        break;
    }
  }
  return std::move(stack.back());
}

}  // namespace hanse
