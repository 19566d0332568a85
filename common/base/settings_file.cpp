#include "common/base/settings_file.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "common/base/files.hpp"

namespace hanse {

struct SettingsDocument {
  std::filesystem::path path;
  toml::table root;
  toml::table absent;
  std::set<const toml::node*> visited;
};

namespace {

std::string show(const toml::node& node) {
  if (node.is_table()) return "a table";
  std::ostringstream text;
  node.visit([&](const auto& value) { text << value; });
  return text.str();
}

// toml++ limits nested brackets, but recurses without limit through a.b.c, so such a file could overflow the stack.
// A key stands in a table's heading or before an equals sign on its line, so this counts at least every key's dots.
void check_depth(std::string_view text, const std::filesystem::path& path) {
  constexpr std::size_t kMostDots = 10'000;
  std::size_t dots = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line = text.substr(start, end - start);
    const bool heading = line.find('[') < line.find('=');
    dots += std::ranges::count(heading ? line : line.substr(0, line.rfind('=') + 1), '.');
  }
  if (dots > kMostDots) fail("{} has more than {} dots in its keys, which is the limit", path.string(), kMostDots);
}

}  // namespace

struct Settings::Node {
  std::shared_ptr<SettingsDocument> document;
  const toml::node* value;
  std::string name;

  Settings below(const toml::node& inner, std::string_view key) const {
    const char* dot = name.empty() || key.empty() ? "" : ".";
    return Settings(std::make_shared<Node>(Node{document, &inner, fmt::format("{}{}{}", name, dot, key)}));
  }
};

Settings Settings::load(const std::filesystem::path& path) { return parse(read_file(path), path); }

Settings Settings::parse(std::string_view text, const std::filesystem::path& path) try {
  check_depth(text, path);
  const auto document = std::make_shared<SettingsDocument>(SettingsDocument{.path = path, .root = toml::parse(text)});
  return Settings(std::make_shared<Node>(Node{document, &document->root, ""}));
} catch (const toml::parse_error& error) {
  fail("{}, line {}: {}", path.string(), error.source().begin.line, error.description());
}

std::optional<Settings> Settings::child(std::string_view key) const {
  const toml::node* value = node_->value->as_table()->get(key);
  if (value == nullptr) return std::nullopt;
  node_->document->visited.insert(value);
  return node_->below(*value, key);
}

Settings Settings::table(std::string_view key) const {
  return find<Settings>(key).value_or(node_->below(node_->document->absent, key));
}

std::vector<std::string> Settings::keys() const {
  std::vector<std::string> keys;
  for (const auto& entry : *node_->value->as_table()) keys.emplace_back(entry.first.str());
  return keys;
}

std::string Settings::place() const {
  const auto line = node_->value->source().begin.line;
  return fmt::format("{}{}: {}", node_->document->path.string(), line > 0 ? fmt::format(", line {}", line) : "",
                     node_->name);
}

void Settings::reject(std::string_view key, std::string_view problem) const {
  const toml::node& around = node_->name.empty() ? node_->document->absent : *node_->value;
  fail("{} {}", child(key).value_or(node_->below(around, key)).place(), problem);
}

void Settings::finish() const {
  if (node_->value->is_array()) {
    for (const Settings& item : as_list()) item.finish();
  } else if (const auto* entries = node_->value->as_table()) {
    for (const auto& [key, value] : *entries) {
      if (!node_->document->visited.contains(&value)) reject(key, "is not a known setting: correct or remove it");
      node_->below(value, key).finish();
    }
  }
}

void Settings::expected(std::string_view what) const {
  fail("{} is {}: expected {}", place(), show(*node_->value), what);
}

bool Settings::as_bool() const {
  if (!node_->value->is_boolean()) expected("true or false");
  return node_->value->as_boolean()->get();
}

std::int64_t Settings::as_integer() const {
  if (!node_->value->is_integer()) expected("a whole number");
  return node_->value->as_integer()->get();
}

double Settings::as_double() const {
  const auto number = node_->value->value<double>();
  if (!number || !std::isfinite(*number)) expected("a finite number");
  return *number;
}

std::string Settings::as_string() const {
  if (node_->value->is_date() || node_->value->is_date_time()) return show(*node_->value);
  if (!node_->value->is_string()) expected("text in quotes");
  return node_->value->as_string()->get();
}

std::filesystem::path Settings::as_path() const {
  if (as_string().empty()) expected("a path");
  return node_->document->path.parent_path() / as_string();
}

Settings Settings::as_table() const {
  if (!node_->value->is_table()) expected("a table");
  return *this;
}

std::vector<Settings> Settings::as_list() const {
  if (!node_->value->is_array()) return {*this};
  std::vector<Settings> items;
  for (const toml::node& item : *node_->value->as_array()) items.push_back(node_->below(item, ""));
  return items;
}

std::string toml_string(std::string_view text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(std::string(text)),
                                 toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

}  // namespace hanse
