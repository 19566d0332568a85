// The flags of every command that reads a data file. What they fill must outlive the command.
#pragma once

#include <CLI/CLI.hpp>

#include "participant/data/data_file.hpp"
#include "participant/data/inference.hpp"

namespace hanse::cli {

inline constexpr const char* kDataHelp = "A CSV or Parquet file, or a folder of them; - for standard input";

/// A flag whose values are separated by commas.
CLI::Option* add_list(CLI::App& command, const char* flag, auto& values, const char* help) {
  return command.add_option(flag, values, help)->delimiter(',')->allow_extra_args(false)->type_name("A,B");
}

/// --encoding, --separator, --decimal, --date-order, --skip-lines, --no-header and --missing.
void add_format_flags(CLI::App& command, CsvFormat& format);

/// --mapping FILE: a TOML file with a bank's own names and spellings.
void add_mapping_flag(CLI::App& command, Mapping& mapping);

/// --label, --positive, --ignore, --category, --id, --customer, --time, --amount, --behaviour and --features.
/// infer_dataset() asks for a missing label.
void add_role_flags(CLI::App& command, Roles& roles);

}  // namespace hanse::cli
