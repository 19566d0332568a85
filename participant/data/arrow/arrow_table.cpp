#include "participant/data/arrow/arrow_table.hpp"

#include <algorithm>
#include <cstring>

#include "common/model/schema.hpp"
#include "participant/data/arrow/abi.hpp"

namespace hanse {
namespace {

/// An empty struct of the interface, which is released with its last owner if it was filled.
template <class Struct>
std::shared_ptr<Struct> owned() {
  return {new Struct{}, [](Struct* held) {
            if (held->release != nullptr) held->release(held);
            delete held;
          }};
}

/// A stretch, which keeps its batch alive.
struct Slice {
  std::shared_ptr<ArrowArray> batch;
  ArrowRows rows;
};

class ArrowTable : public TablePart {
 public:
  ArrowTable(std::string name, OpenStream open) : open_(std::move(open)) {
    outline_.name = std::move(name);
    name_columns(start());
    head_ = next();
    unread_ = {head_, next()};
    outline_.head = {.arrow = &head_.rows};
    outline_.head_is_all = !unread_.back().batch;
    outline_.estimated_rows = head_.batch ? head_.batch->length : 0;
  }

  void scan(const StretchWork& work) override {
    if (std::exchange(scanned_, true)) {
      unread_.clear();
      if (outline_.head_is_all) {
        unread_ = {head_, {}};
      } else if (start() != outline_.columns) {
        fail("{} changed while it was being read", outline_.name);
      }
    }
    struct Slot {
      Slice slice;
      std::optional<BadRow> fault;
      std::function<void()> finish;
    };
    std::vector<Slot> ring(slots());
    std::size_t started = 0, rows = 0;
    const auto read = [&](std::size_t index) {
      ring[index].slice = started < unread_.size() ? std::move(unread_[started++]) : next();
      return ring[index].slice.batch != nullptr;
    };
    const auto process = [&](std::size_t index) {
      try {
        ring[index].finish = work({.arrow = &ring[index].slice.rows});
      } catch (const BadRow& fault) {
        ring[index].fault = fault;
      }
    };
    const auto conclude = [&](std::size_t index) {
      auto& [slice, fault, finish] = ring[index];
      if (fault) report(*fault, fmt::format("row {}", rows + fault->line + 1));
      std::exchange(finish, nullptr)();
      rows += std::exchange(slice, {}).rows.size;
    };
    run({read, process, conclude});
  }

 private:
  std::string explain_columns(const std::string& listed) const override { return "It has the columns " + listed; }

  void check(int code) const {
    if (code == 0) return;
    const char* problem = stream_->get_last_error(stream_.get());
    fail("cannot read {}: {}", outline_.name, problem != nullptr ? problem : std::strerror(code));
  }

  /// Opens the stream, and returns its columns' names.
  std::vector<std::string> start() {
    rest_ = {};
    stream_ = owned<ArrowArrayStream>();
    open_(stream_.get());
    if (stream_->release == nullptr) fail("cannot read {}: its stream has been used up", outline_.name);
    const auto schema = owned<ArrowSchema>();
    check(stream_->get_schema(stream_.get(), schema.get()));
    if (std::strcmp(schema->format, "+s") != 0) fail("{} is one column, and not a table", outline_.name);
    if (std::cmp_greater(schema->n_children, kMaxColumns)) {
      fail("{} has more than {} columns, which is the limit", outline_.name, kMaxColumns);
    }
    std::vector<std::string> names;
    // The head keeps the types that it came with.
    types_ = &(head_.batch ? later_types_ : head_types_);
    types_->clear();
    for (const ArrowSchema* column : std::span(schema->children, schema->n_children)) {
      names.emplace_back(trimmed(column->name != nullptr ? column->name : ""));
      types_->push_back(arrow_type(*column));
    }
    return names;
  }

  /// It has no batch at the end.
  Slice next() {
    while (rest_.rows.size == 0) {
      auto batch = owned<ArrowArray>();
      check(stream_->get_next(stream_.get(), batch.get()));
      if (batch->release == nullptr) return {};
      if (batch->n_children != std::ssize(*types_)) fail("{} changed while it was being read", outline_.name);
      rest_ = {batch, {batch.get(), types_->data(), 0, static_cast<std::size_t>(batch->length)}};
    }
    // One column of a stretch stays in a core's cache, and a wide table's stretch stays small.
    const std::size_t most = std::clamp<std::size_t>((1 << 20) / (types_->size() + 1), 256, 8192);
    Slice slice = rest_;
    slice.rows.size = std::min(slice.rows.size, most);
    rest_.rows.first += static_cast<std::int64_t>(slice.rows.size);
    rest_.rows.size -= slice.rows.size;
    return slice;
  }

  OpenStream open_;
  std::shared_ptr<ArrowArrayStream> stream_;
  std::vector<ArrowType> head_types_, later_types_;
  std::vector<ArrowType>* types_ = nullptr;
  Slice head_;
  std::vector<Slice> unread_;  // Taken from the stream and not yet handed out.
  Slice rest_;                 // Of the latest batch.
  bool scanned_ = false;
};

}  // namespace

std::unique_ptr<TablePart> open_arrow_table(std::string name, OpenStream open) {
  return std::make_unique<ArrowTable>(std::move(name), std::move(open));
}

}  // namespace hanse
