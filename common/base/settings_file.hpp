// Strict reading of TOML files: every value has a type, every key is known, and every error names its file and line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/base/names.hpp"

namespace hanse {

/// One table of a settings file. Read what you know, then call finish() once on the file's top table.
///
/// A value's type is one of: bool, any integer, double, std::string (a TOML date counts as its text), an enum with
/// kNames, std::filesystem::path (relative to the file), Settings (a table), or a std::vector of any of these, for
/// which a lone value is a list of one.
class Settings {
 public:
  static Settings load(const std::filesystem::path& path);
  static Settings parse(std::string_view text, const std::filesystem::path& path);

  template <class T>
  std::optional<T> find(std::string_view key) const {
    const auto value = child(key);
    return value ? std::optional<T>(value->template as<T>()) : std::nullopt;
  }

  template <class T>
  T require(std::string_view key) const {
    auto value = find<T>(key);
    if (!value) reject(key, "is missing: add it");
    return *std::move(value);
  }

  /// Leaves `value` at its default where the key is absent.
  template <class T>
  void read(std::string_view key, T& value) const {
    if (auto found = find<T>(key)) value = *std::move(found);
  }
  template <class T>
  void read(std::string_view key, std::optional<T>& value) const {
    if (auto found = find<T>(key)) value = std::move(found);
  }

  /// An absent table is an empty one.
  Settings table(std::string_view key) const;
  std::vector<std::string> keys() const;

  /// Fails with "FILE, line N: KEY PROBLEM".
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;
  /// Fails on the first key, at any depth, that nobody has read.
  void finish() const;

 private:
  struct Node;
  explicit Settings(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::optional<Settings> child(std::string_view key) const;
  std::string place() const;
  [[noreturn]] void expected(std::string_view what) const;
  bool as_bool() const;
  std::int64_t as_integer() const;
  double as_double() const;
  std::string as_string() const;
  std::filesystem::path as_path() const;
  Settings as_table() const;
  std::vector<Settings> as_list() const;

  template <class T>
  T as() const {
    if constexpr (std::is_same_v<T, bool>) {
      return as_bool();
    } else if constexpr (std::is_integral_v<T>) {
      if (!std::in_range<T>(as_integer())) expected(as_integer() < 0 ? "zero or more" : "a smaller number");
      return static_cast<T>(as_integer());
    } else if constexpr (std::is_same_v<T, double>) {
      return as_double();
    } else if constexpr (std::is_enum_v<T>) {
      return parse_name<T>(as_string(), place());
    } else if constexpr (std::is_same_v<T, std::string>) {
      return as_string();
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
      return as_path();
    } else if constexpr (std::is_same_v<T, Settings>) {
      return as_table();
    } else {
      T list;
      for (const Settings& item : as_list()) list.push_back(item.as<typename T::value_type>());
      return list;
    }
  }

  std::shared_ptr<const Node> node_;
};

/// Text as a quoted TOML string, which also serves as a key.
std::string toml_string(std::string_view text);

}  // namespace hanse
