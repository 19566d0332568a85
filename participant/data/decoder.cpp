#include "participant/data/decoder.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/calendar.hpp"
#include "participant/data/history.hpp"
#include "participant/data/survey.hpp"

namespace hanse {
namespace {

bool features_need_time(const Schema& schema) {
  return std::ranges::any_of(schema.features,
                             [](const Behaviour& each) { return each.kind != BehaviourKind::formula; });
}

bool features_need_customer(const Schema& schema) {
  return std::ranges::any_of(schema.features,
                             [](const Behaviour& each) { return each.reads_other_rows() && each.by.empty(); });
}

std::vector<std::string> schema_names(const Schema& schema, bool labels_and_roles) {
  std::vector<std::string> names;
  if (labels_and_roles) names = {schema.label, schema.id, schema.customer, schema.time, schema.amount};
  if (features_need_time(schema)) names.push_back(schema.time);
  if (features_need_customer(schema)) names.push_back(schema.customer);
  for (const Behaviour& feature : schema.features) {
    const Formula operand = feature.operand(schema);
    names.insert(names.end(), operand.columns().begin(), operand.columns().end());
    names.push_back(feature.by);
  }
  std::erase(names, "");
  for (const Column& column : schema.columns) names.push_back(column.name);
  return names;
}

void check_mapping(const Mapping& mapping, const Schema& schema) {
  std::map<std::string, std::string> users;  // From each column of the file to the schema's.
  std::set<std::string> keys;
  for (const std::string& name : schema_names(schema, true)) {
    const std::string& user = users.emplace(match_key(mapping.own_name(name)), name).first->second;
    if (match_key(user) != match_key(name))
      fail("the mapping reads {} and {} from one column", shown(user), shown(name));
    keys.insert(match_key(name));
  }
  const auto require_known = [&](const std::string& name) {
    if (!keys.contains(match_key(name))) {
      fail("the mapping names {}, which the schema lacks: the schema's name goes left of the =", shown(name));
    }
  };
  for (const auto& entry : mapping.columns) require_known(entry.first);
  for (const auto& entry : mapping.levels) require_known(entry.first);
}

std::map<std::string, std::size_t> level_codes(const Column& column, const Mapping& mapping) {
  std::map<std::string, std::size_t> listed;
  for (std::size_t code = 0; code < column.levels.size(); ++code) listed.emplace(level_key(column.levels[code]), code);
  const auto* own = find_by_name(mapping.levels, column.name);
  if (own == nullptr) return listed;
  std::map<std::string, std::size_t> codes;
  for (const auto& [level, spellings] : *own) {
    const auto code = listed.find(level_key(level));
    if (code == listed.end()) fail("the mapping names the level {}, which {} lacks", shown(level), shown(column.name));
    for (const std::string& spelling : spellings) {
      if (codes.emplace(level_key(spelling), code->second).first->second != code->second) {
        fail("the mapping gives {} to two levels of {}", shown(spelling), shown(column.name));
      }
    }
  }
  codes.merge(listed);
  return codes;
}

/// Calls `meaning(spelling, first row)` once for each spelling.
template <class Meaning>
auto translate(const Field& field, const Meaning& meaning) {
  const TextColumn column = decode_texts(field);
  std::vector<decltype(meaning("", 0))> meanings, values(field.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    const std::uint32_t code = column.codes[row];
    if (code == meanings.size()) meanings.push_back(meaning(column.levels[code], row));
    values[row] = meanings[code];
  }
  return values;
}

void add_hour_and_weekday(const Field& field, Table& table) {
  constexpr std::int64_t kHours = 24, kDays = 7, kWeek = kDays * kHours * 3600;
  constexpr std::int64_t kFromMonday = 3 * kHours * 3600;  // 1970 began on a Thursday.
  std::vector<float> hours(field.size(), kHours + 1), weekdays(field.size(), kDays + 1);
  const auto moments = decode_moments(field);
  for (std::size_t row = 0; row < moments.size(); ++row) {
    if (!moments[row]) continue;
    const std::int64_t hour_of_week = ((moments[row]->local + kFromMonday) % kWeek + kWeek) % kWeek / 3600;
    const std::int64_t weekday = hour_of_week / kHours;
    hours[row] = static_cast<float>(hour_of_week % kHours);
    weekdays[row] = static_cast<float>(weekday);
  }
  table.inputs.push_back(std::move(hours));
  table.inputs.push_back(std::move(weekdays));
}

}  // namespace

std::vector<std::string> needed_columns(const DataFile& file, const Schema& schema, const ReadOptions& options) {
  check_mapping(file.mapping, schema);
  std::vector<std::string> names = schema_names(schema, options.labels_and_roles);
  for (std::string& name : names) name = file.mapping.own_name(name);
  names.insert(names.end(), options.texts.begin(), options.texts.end());
  names.insert(names.end(), options.numbers.begin(), options.numbers.end());
  return names;
}

RowDecoder::RowDecoder(RowSource& rows, const DataFile& file, const Schema& schema, const ReadOptions& options,
                       std::optional<CsvFormat> format)
    : file_name_(rows.name()), schema_(schema), spellings_(schema, file) {
  const auto field_of = [&](const std::string& name) { return rows.field(file.mapping.own_name(name)); };
  std::vector<std::size_t> quantities;
  for (const Column& column : schema.columns) {
    sources_.push_back({column, field_of(column.name), level_codes(column, file.mapping)});
    if (column.kind != ColumnKind::category) quantities.push_back(sources_.back().field);
  }
  if (options.labels_and_roles) {
    label_ = field_of(schema.label);
    if (!schema.id.empty()) id_ = field_of(schema.id);
    if (!schema.customer.empty()) customer_ = field_of(schema.customer);
    if (!schema.time.empty()) time_ = quantities.emplace_back(field_of(schema.time));
    if (!schema.amount.empty()) amount_ = quantities.emplace_back(field_of(schema.amount));
  }
  if (features_need_time(schema) && !time_) time_ = quantities.emplace_back(field_of(schema.time));
  if (features_need_customer(schema)) customer_ = field_of(schema.customer);
  for (const Behaviour& feature : schema.features) {
    Operand& operand = operands_.emplace_back(Operand{feature.operand(schema)});
    for (const std::string& name : operand.formula.columns())
      operand.fields.push_back(quantities.emplace_back(field_of(name)));
    if (!feature.by.empty()) owners_.push_back(field_of(feature.by));
  }
  for (const std::string& name : options.texts) texts_.push_back(rows.field(name));
  for (const std::string& name : options.numbers) numbers_.push_back(quantities.emplace_back(rows.field(name)));
  format_ = format ? *std::move(format) : settle_format(rows, quantities);
}

void RowDecoder::decode_input(const Source& source, const Field& field, Table& table) const {
  if (source.column.kind == ColumnKind::number) {
    table.inputs.push_back(decode_numbers<float>(field, source.column.offset));
  } else if (source.column.kind == ColumnKind::timestamp) {
    add_hour_and_weekday(field, table);
  } else {
    table.inputs.push_back(translate(field, [&](std::string_view cell, std::size_t) {
      const auto level = source.levels.find(level_key(cell));
      const std::size_t other = source.column.levels.size();
      return static_cast<float>(level != source.levels.end() ? level->second : other + is_missing(cell, format_));
    }));
  }
}

void RowDecoder::decode_features(const RowStretch& stretch, std::span<const DateTime> dates, Table& table) const {
  for (std::size_t index = 0; index < operands_.size(); ++index) {
    std::vector<float>& values = table.inputs.emplace_back(stretch.size());
    const BehaviourKind kind = schema_.features[index].kind;
    if (kind == BehaviourKind::hour) {
      std::ranges::transform(dates, values.begin(),
                             [](DateTime date) { return (date.local - day_of(date.local) * kSecondsInDay) / 3600; });
    } else if (kind == BehaviourKind::weekend) {
      std::ranges::transform(dates, values.begin(), [](DateTime date) { return is_weekend(day_of(date.local)); });
    } else {
      const auto& [formula, fields] = operands_[index];
      std::vector<std::vector<double>> columns(fields.size());
      std::ranges::transform(fields, columns.begin(),
                             [&](std::size_t field) { return decode_numbers<double>({stretch, field, format_}); });
      std::ranges::transform(formula.evaluate(columns, stretch.size()), values.begin(), finite_or_missing);
    }
  }
}

std::vector<Label> RowDecoder::decode_labels(const Field& field) const {
  return translate(field, [&](std::string_view cell, std::size_t row) {
    const auto label = spellings_.find(cell);
    if (!label) field.reject(row, spellings_.problem());
    return *label;
  });
}

Dataset RowDecoder::decode(const RowStretch& stretch) const {
  const auto at = [&](std::size_t field) { return Field{stretch, field, format_}; };
  Dataset batch;
  Table& table = batch.table;
  table.labels = label_ ? decode_labels(at(*label_)) : std::vector(stretch.size(), Label::unlabelled);
  std::optional<std::size_t> amount_input;
  for (const Source& source : sources_) {
    const bool plain_number = source.column.kind == ColumnKind::number && source.column.offset == 0;
    if (source.field == amount_ && plain_number) amount_input = table.inputs.size();
    decode_input(source, at(source.field), table);
  }
  if (id_) table.ids = decode_identifiers(at(*id_));
  if (customer_) table.customers = decode_identifiers(at(*customer_));
  std::vector<DateTime> dates;
  if (std::ranges::any_of(schema_.features, &Behaviour::needs_dates)) {
    dates = decode_dates(at(*time_));
    std::ranges::transform(dates, std::back_inserter(table.times), &DateTime::utc);
  } else if (time_) {
    table.times = decode_times(at(*time_));
  }
  decode_features(stretch, dates, table);
  for (const std::size_t field : owners_) batch.owners.push_back(decode_identifiers(at(field)));
  if (amount_) table.amounts = amount_input ? table.inputs[*amount_input] : decode_numbers<float>(at(*amount_));
  std::ranges::replace_if(table.amounts, [](float amount) { return std::isnan(amount); }, 0.0F);
  for (const std::size_t field : texts_) batch.texts.push_back(decode_texts(at(field)));
  for (const std::size_t field : numbers_) batch.numbers.push_back(decode_numbers<double>(at(field)));
  return batch;
}

void RowDecoder::complete(const RowSource& rows, Dataset& all) const {
  if (std::ranges::any_of(schema_.features, &Behaviour::needs_dates)) {
    check_year_first(rows, *time_, all.table.size(), [&](std::size_t row) { return day_of(all.table.times[row]); });
  }
  look_back(schema_, all);
}

void RowDecoder::finish() const {
  if (spellings_.met_three_classes()) {
    fail("{}: the labels hold both 0 and -1. Say in a mapping which is genuine and which unlabelled", file_name_);
  }
}

}  // namespace hanse
