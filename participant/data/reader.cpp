#include "participant/data/reader.hpp"

#include <sys/mman.h>
#include <tbb/parallel_for.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include "participant/data/decoder.hpp"
#include "participant/data/description.hpp"
#include "participant/data/history.hpp"

namespace hanse {
namespace {

/// Collects batches into whole columns.
class Collector {
 public:
  Collector(const RowSource& source, const RowDecoder& decoder)
      : source_(source), all_(decoder.decode(RowStretch())), codes_(all_.texts.size()) {}

  void add(const Dataset& batch) {
    Table& table = all_.table;
    if (table.size() + batch.table.size() > kMaxRows)
      fail("{} has more than the limit of {} rows", source_.name(), kMaxRows);
    for (std::size_t input = 0; input < table.inputs.size(); ++input)
      append(table.inputs[input], batch.table.inputs[input]);
    append(table.labels, batch.table.labels);
    append(table.ids, batch.table.ids);
    append(table.customers, batch.table.customers);
    append(table.times, batch.table.times);
    append(table.amounts, batch.table.amounts);
    for (std::size_t index = 0; index < all_.numbers.size(); ++index) append(all_.numbers[index], batch.numbers[index]);
    for (std::size_t index = 0; index < all_.owners.size(); ++index) append(all_.owners[index], batch.owners[index]);
    for (std::size_t index = 0; index < all_.texts.size(); ++index) add_text(index, batch.texts[index]);
  }

  Dataset take() { return std::move(all_); }

 private:
  template <class T>
  void append(std::vector<T>& column, const std::vector<T>& part) const {
    if (column.empty() && !part.empty()) {
      // Room that is never written costs no memory, whereas growing copies the column.
      column.reserve(std::min(source_.outline().estimated_rows * 5 / 4, kMaxRows));
      prefer_huge_pages(column.data(), column.capacity() * sizeof(T));
    }
    column.insert(column.end(), part.begin(), part.end());
  }

  /// Page faults are otherwise a fifth of the time. The tail keeps small pages, since it may stay unused.
  static void prefer_huge_pages(void* start, std::size_t bytes) {
    constexpr std::size_t kHugePage = 2 << 20;
    bytes = bytes * 3 / 4;
    if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
  }

  void add_text(std::size_t index, const TextColumn& part) {
    TextColumn& column = all_.texts[index];
    std::vector<std::uint32_t> recoded;
    for (const std::string& spelling : part.levels) {
      const std::string_view level = is_missing(spelling, source_.format()) ? "" : without_zero_fraction(spelling);
      const auto [entry, added] = codes_[index].try_emplace(level_key(level), column.levels.size());
      if (added) column.levels.emplace_back(level);
      recoded.push_back(entry->second);
    }
    append(column.codes, part.codes);
    for (std::uint32_t& code : std::span(column.codes).last(part.codes.size())) code = recoded[code];
  }

  const RowSource& source_;
  Dataset all_;
  std::vector<boost::unordered_flat_map<std::string, std::uint32_t>> codes_;
};

/// Every batch, with its features complete. Each keeps its texts as they were written.
std::vector<Dataset> batches_with_history(RowSource& source, const RowDecoder& decoder) {
  Collector collector(source, decoder);
  std::vector<Dataset> batches;
  source.scan([&](const RowStretch& stretch) {
    return [&, batch = decoder.decode(stretch)]() mutable {
      collector.add(batch);
      batches.push_back({.table = {.labels = std::move(batch.table.labels)},
                         .texts = std::move(batch.texts),
                         .numbers = std::move(batch.numbers)});
    };
  });
  Dataset all = collector.take();
  decoder.complete(source, all);
  for (auto& input : all.table.inputs) {
    const std::vector<float> whole = std::move(input);
    auto next = whole.begin();
    for (Dataset& batch : batches) {
      const auto first = std::exchange(next, next + std::ssize(batch.table.labels));
      batch.table.inputs.emplace_back(first, next);
    }
  }
  return batches;
}

}  // namespace

Dataset load_rows(RowSource& source, const RowDecoder& decoder) {
  Collector collector(source, decoder);
  source.scan(
      [&](const RowStretch& stretch) { return [&, batch = decoder.decode(stretch)] { collector.add(batch); }; });
  decoder.finish();
  Dataset dataset = collector.take();
  decoder.complete(source, dataset);
  return dataset;
}

Dataset read_dataset(const DataFile& file, const Schema& schema, const ReadOptions& options) try {
  RowSource source(file, needed_columns(file, schema, options), Passes::one);
  const RowDecoder decoder(source, file, schema, options);
  Dataset dataset = load_rows(source, decoder);
  dataset.schema = schema;
  dataset.description = describe(dataset, source, decoder);
  return dataset;
} catch (const std::bad_alloc&) {
  fail_out_of_memory(file);
}

void stream_dataset(const DataFile& file, const Schema& schema, const ReadOptions& options,
                    const std::function<std::string(const Dataset&)>& convert,
                    const std::function<void(const std::string&)>& emit) {
  RowSource source(file, needed_columns(file, schema, options), Passes::one);
  const RowDecoder decoder(source, file, schema, options);
  if (has_history(schema)) {
    std::vector<Dataset> batches = batches_with_history(source, decoder);
    std::vector<std::string> texts(batches.size());
    tbb::parallel_for(std::size_t{0}, texts.size(),
                      [&](std::size_t i) { texts[i] = convert(std::exchange(batches[i], {})); });
    std::ranges::for_each(texts, emit);
  } else {
    source.scan(
        [&](const RowStretch& stretch) { return [&, text = convert(decoder.decode(stretch))] { emit(text); }; });
  }
  decoder.finish();
}

}  // namespace hanse
