#include "participant/data/data_file.hpp"

#include <fmt/ranges.h>

#include "common/base/settings_file.hpp"
#include "participant/data/inference.hpp"

namespace hanse {

CsvFormat read_csv_format(const Settings& table) {
  CsvFormat format;
  table.read("encoding", format.encoding);
  table.read("separator", format.separator);
  table.read("decimal", format.decimal);
  table.read("date_order", format.date_order);
  table.read("skip_lines", format.skip_lines);
  table.read("header", format.header);
  table.read("missing", format.missing);
  return format;
}

Mapping read_mapping(const Settings& table) {
  Mapping mapping;
  table.read("fraud", mapping.fraud);
  table.read("genuine", mapping.genuine);
  table.read("unlabelled", mapping.unlabelled);
  const Settings columns = table.table("columns");
  for (const std::string& name : columns.keys()) columns.read(name, mapping.columns[name]);
  const Settings categories = table.table("levels");
  for (const std::string& name : categories.keys()) {
    const Settings levels = categories.table(name);
    for (const std::string& level : levels.keys()) levels.read(level, mapping.levels[name][level]);
  }
  return mapping;
}

DataFile read_data_file(const Settings& table) {
  return {table.require<std::filesystem::path>("file"), read_csv_format(table), read_mapping(table)};
}

Roles read_roles(const Settings& table) {
  Roles roles;
  table.read("label", roles.label);
  table.read("positive", roles.positive);
  table.read("ignore", roles.ignore);
  table.read("category", roles.categories);
  table.read("id", roles.id);
  table.read("customer", roles.customer);
  table.read("time", roles.time);
  table.read("amount", roles.amount);
  table.read("behaviour", roles.behaviour);
  roles.features = read_behaviours(table);
  return roles;
}

std::string Mapping::own_name(const std::string& name) const {
  const std::string* own = find_by_name(columns, name);
  return own != nullptr ? *own : name;
}

std::string settings_text(const DataFile& file) {
  const auto& [encoding, separator, decimal, date_order, skip_lines, header, missing] = file.format;
  const auto& [columns, fraud, genuine, unlabelled, levels] = file.mapping;
  const auto number = [](const auto& setting) { return setting ? static_cast<std::size_t>(*setting) + 1 : 0; };
  return fmt::to_string(std::tuple(encoding, separator, number(decimal), number(date_order), number(skip_lines), header,
                                   missing, columns, fraud, genuine, unlabelled, levels));
}

}  // namespace hanse
