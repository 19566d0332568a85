#include "common/base/csv_output.hpp"

#include <algorithm>

namespace hanse {
namespace {

bool is_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.starts_with('=') || text.starts_with('@')) return true;
  return (text.starts_with('+') || text.starts_with('-')) && text.find_first_not_of("0123456789.", 1) != text.npos;
}

// Spreadsheets in many countries split at semicolons or tabs.
bool needs_quotes(char letter) {
  return letter == ',' || letter == ';' || letter == '"' || letter == '\t' || letter == '\r' || letter == '\n';
}

}  // namespace

std::string csv_cell(std::string_view text) {
  std::string cell = is_formula(text) ? "'" : "";
  if (std::ranges::none_of(text, needs_quotes)) return cell.append(text);
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return '"' + cell + '"';
}

}  // namespace hanse
