// cereal's portable binary format, read so that a hostile length cannot allocate more than its bytes justify.
#pragma once

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <spanstream>
#include <sstream>
#include <string_view>

#include "common/base/digest.hpp"
#include "common/base/error.hpp"
#include "common/privacy/budget.hpp"

namespace hanse {

class WireReader : public cereal::InputArchive<WireReader, cereal::AllowEmptyClassElision> {
 public:
  explicit WireReader(std::string_view bytes) : InputArchive(this), stream_(std::span(bytes)), portable_(stream_) {}

  template <class T>
  void read(T& value) {
    portable_(value);
  }
  std::size_t left() { return static_cast<std::size_t>(stream_.rdbuf()->in_avail()); }
  std::size_t read_length(std::size_t bytes_each) {
    cereal::size_type length = 0;
    read(length);
    if (length > left() / bytes_each) throw cereal::Exception("a length exceeds the bytes that follow it");
    return length;
  }

 private:
  std::ispanstream stream_;
  cereal::PortableBinaryInputArchive portable_;
};

template <class T>
  requires std::is_arithmetic_v<T>
void load(WireReader& reader, T& value) {
  // Any byte is a valid integer, but not a valid bool.
  std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T> raw{};
  reader.read(raw);
  value = static_cast<T>(raw);
}

template <class T>
void load(WireReader& reader, cereal::NameValuePair<T>& named) {
  reader(named.value);
}

template <class T>
void load(WireReader& reader, cereal::BinaryData<T>& data) {
  reader.read(data);
}

template <class T>
void load(WireReader& reader, cereal::SizeTag<T>& tag) {
  tag.size = reader.read_length(1);
}

// An element can be far larger in memory than on the wire, so a vector grows only as its elements arrive.
template <class T>
void load(WireReader& reader, std::vector<T>& values) {
  values.clear();
  if constexpr (std::is_arithmetic_v<T>) {
    values.resize(reader.read_length(sizeof(T)));
    reader(cereal::binary_data(values.data(), values.size() * sizeof(T)));
  } else {
    for (std::size_t left = reader.read_length(1); left > 0; --left) reader(values.emplace_back());
  }
}

template <class Archive, std::int64_t UnitsInOne>
void serialize(Archive& archive, Amount<UnitsInOne>& amount) {
  archive(amount.units);
}

template <class T>
Bytes to_wire(const T& value) {
  std::ostringstream stream;
  cereal::PortableBinaryOutputArchive archive(stream);
  archive(value);
  return std::move(stream).str();
}

/// `what` names the value in the error. An enum is not checked against its range here.
template <class T>
T from_wire(std::string_view bytes, std::string_view what) try {
  WireReader reader(bytes);
  T value{};
  reader(value);
  if (reader.left() > 0) throw cereal::Exception("bytes follow its end");
  return value;
} catch (const cereal::Exception& error) {
  fail("{} is malformed: {}", what, error.what());
}

}  // namespace hanse

template <>
struct cereal::traits::detail::get_output_from_input<hanse::WireReader> {
  using type = cereal::PortableBinaryOutputArchive;
};
