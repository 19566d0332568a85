// Lays tables out as the Arrow format specifies, and serves them through the C stream interface.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "participant/data/arrow/abi.hpp"
#include "participant/data/data_file.hpp"

namespace hanse::testing {

struct StoredColumn {
  std::string name;
  std::string format;
  std::int64_t length = 0;
  std::vector<std::string> buffers;  // After the bits of validity.
  std::string valid;                 // Those bits, or nothing.
  std::int64_t offset = 0;
  std::vector<StoredColumn> dictionary;  // At most one.
};

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
StoredColumn stored(std::string name, std::string format, const std::vector<T>& values, std::string valid = "") {
  return {std::move(name), std::move(format), std::ssize(values), {bytes_of(values)}, std::move(valid)};
}

template <class Offset = std::int32_t>
StoredColumn stored_texts(std::string name, const std::vector<std::string>& values, std::string valid = "") {
  std::vector<Offset> offsets{0};
  std::string all;
  for (const std::string& value : values) offsets.push_back(static_cast<Offset>(all.append(value).size()));
  return {
      std::move(name), sizeof(Offset) == 4 ? "u" : "U", std::ssize(values), {bytes_of(offsets), all}, std::move(valid)};
}

/// Streams, schemas and batches that were handed out and not yet released.
inline std::atomic<int> unreleased = 0;

class StoredTable {
 public:
  StoredTable(std::vector<StoredColumn> columns, std::int64_t batch_rows)
      : columns_(std::move(columns)), batch_rows_(batch_rows) {
    for (const StoredColumn& column : columns_) {
      const auto [schema, array] = expose(column);
      column_schemas_.push_back(schema);
      column_arrays_.push_back(array);
    }
  }

  void open(ArrowArrayStream* out) {
    next_row_ = 0;
    *out = {.get_schema = [](auto* self, ArrowSchema* schema) { return of(self).describe(schema); },
            .get_next = [](auto* self, ArrowArray* batch) { return of(self).next(batch); },
            .private_data = this};
    hand_out(out);
  }

 private:
  static StoredTable& of(ArrowArrayStream* stream) { return *static_cast<StoredTable*>(stream->private_data); }

  template <class Struct>
  static int hand_out(Struct* out) {
    ++unreleased;
    out->release = [](Struct* self) {
      --unreleased;
      self->release = nullptr;
    };
    return 0;
  }

  std::pair<ArrowSchema*, ArrowArray*> expose(const StoredColumn& column) {
    auto& buffers = buffers_.emplace_back(1, column.valid.empty() ? nullptr : column.valid.data());
    for (const std::string& buffer : column.buffers) buffers.push_back(buffer.data());
    auto& schema = schemas_.emplace_back(ArrowSchema{.format = column.format.c_str(), .name = column.name.c_str()});
    auto& array = arrays_.emplace_back(ArrowArray{column.length - column.offset, column.valid.empty() ? 0 : -1,
                                                  column.offset, std::ssize(buffers), 0, buffers.data()});
    if (!column.dictionary.empty()) std::tie(schema.dictionary, array.dictionary) = expose(column.dictionary[0]);
    return {&schema, &array};
  }

  int describe(ArrowSchema* out) {
    *out = {.format = "+s", .n_children = std::ssize(columns_), .children = column_schemas_.data()};
    return hand_out(out);
  }

  int next(ArrowArray* out) {
    const std::int64_t rows = std::min(batch_rows_, column_arrays_[0]->length - next_row_);
    *out = {rows, 0, next_row_, 1, std::ssize(columns_), &no_nulls_, column_arrays_.data()};
    next_row_ += rows;
    return rows > 0 ? hand_out(out) : 0;
  }

  std::vector<StoredColumn> columns_;
  std::int64_t batch_rows_;
  std::int64_t next_row_ = 0;
  const void* no_nulls_ = nullptr;
  std::deque<std::vector<const void*>> buffers_;
  std::deque<ArrowSchema> schemas_;
  std::deque<ArrowArray> arrays_;
  std::vector<ArrowSchema*> column_schemas_;
  std::vector<ArrowArray*> column_arrays_;
};

inline DataFile in_memory(std::vector<StoredColumn> columns, std::int64_t batch_rows = INT64_MAX) {
  const auto table = std::make_shared<StoredTable>(std::move(columns), batch_rows);
  return {.path = "the table", .stream = [table](ArrowArrayStream* out) { table->open(out); }};
}

}  // namespace hanse::testing
