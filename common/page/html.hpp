// Markup in which users' text stays text: a string is escaped on its way in, and only a literal can add tags.
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>

namespace hanse {

class Html {
 public:
  Html() = default;
  /// Plain text, escaped for an element or a quoted attribute.
  template <std::convertible_to<std::string_view> Text>
  Html(const Text& text) : markup_(escape(text)) {}

  const std::string& markup() const { return markup_; }
  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }

  /// Use html(), which allows only a literal.
  static Html fill(std::string_view pattern, const auto&... parts) {
    Html filled;
    filled.markup_ = fmt::vformat(pattern, fmt::make_format_args(safe(parts)...));
    return filled;
  }

 private:
  static std::string escape(std::string_view text);
  static std::string safe(const Html& part) { return part.markup_; }
  static auto safe(std::integral auto number) { return +number; }
  static auto safe(std::floating_point auto number) { return number; }

  std::string markup_;
};

struct MarkupLiteral {
  consteval MarkupLiteral(const char* literal) : text(literal) {}
  std::string_view text;
};

/// html("<p>{} spent {:.2f}</p>", bank, epsilon) escapes strings, formats numbers and passes Html through.
Html html(MarkupLiteral pattern, const auto&... parts) { return Html::fill(pattern.text, parts...); }

}  // namespace hanse
