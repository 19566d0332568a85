// One file or table in memory, whose rows are handed to all cores, a stretch at a time.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/base/error.hpp"
#include "participant/data/field.hpp"

namespace hanse {

/// Called in parallel on every stretch of rows. What it returns is called in the rows' order, one at a time.
using StretchWork = std::function<std::function<void()>(const RowStretch&)>;

/// What is known of a part once it is open.
struct TableOutline {
  std::string name;
  std::vector<std::string> columns;
  std::size_t title_lines = 0;
  char separator = ',';
  RowStretch head;  // The first rows.
  bool head_is_all = false;
  bool can_rescan = true;
  std::size_t estimated_rows = 0;  // Too low where the size is not known, as for a compressed file or a pipe.
};

class TablePart {
 public:
  TablePart() = default;
  TablePart(const TablePart&) = delete;
  TablePart& operator=(const TablePart&) = delete;
  virtual ~TablePart() = default;

  const TableOutline& outline() const { return outline_; }
  /// Where the column of this name is. Fails unless there is exactly one.
  std::size_t field(std::string_view column) const;
  /// How many columns have this name.
  std::size_t count(std::string_view column) const;

  virtual void scan(const StretchWork& work) = 0;

 protected:
  void name_columns(std::vector<std::string> columns);
  /// Says where the columns that are `listed` came from, to a user who asked for another.
  virtual std::string explain_columns(const std::string& listed) const = 0;
  /// `place` is such as "line 7".
  [[noreturn]] void report(const BadRow& fault, std::string_view place) const;

  /// The steps of a scan. Each is given a slot below slots(), which is free again after `finish`.
  struct Steps {
    std::function<bool(std::size_t)> read;     // In order. False at the end.
    std::function<void(std::size_t)> process;  // In parallel.
    std::function<void(std::size_t)> finish;   // In order.
  };
  static std::size_t slots();
  static void run(const Steps& steps);

  TableOutline outline_;

 private:
  std::multimap<std::string, std::size_t> fields_;
};

}  // namespace hanse
