#include "participant/data/field.hpp"

#include "participant/data/part.hpp"

namespace hanse {

Field::Field(const RowStretch& stretch, std::size_t index, const CsvFormat& notation)
    : format(notation), size_(stretch.size()) {
  if (size_ == 0) return;
  place_ = &stretch.layout->places[index];
  if (place_->key) return;
  field_ = place_->field ? *place_->field : stretch.layout->part->field(place_->name);
  records_ = stretch.records;
  if (stretch.arrow != nullptr) arrow_.emplace(*stretch.arrow, field_);
}

std::string_view Field::unsplit_cell(std::size_t row) const {
  if (!arrow_) return *place_->key;
  if (cells_.empty()) cells_ = arrow_->texts(written_);
  return cells_[row];
}

void Field::reject(std::size_t row, std::string_view problem) const {
  const std::string message = fmt::format("{} {}", shown(text(row)), problem);
  if (place_->key) throw BadRow(0, {}, fmt::format("the folder's value for {}, {}", shown(place_->name), message));
  throw BadRow(records_ != nullptr ? records_->line_of(row) : row, field_, message);
}

}  // namespace hanse
