// An ONNX graph under construction. Asking twice for the same node or constant gives the same value.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace hanse::onnx {

/// TensorProto.DataType.
enum class Type : std::uint8_t { float32 = 1, int64 = 7, string = 8, boolean = 9, float64 = 11 };

/// The name of a tensor.
using Value = std::string;
using Integers = std::vector<std::int64_t>;

struct Attribute {
  std::string name;
  std::variant<std::int64_t, std::string, Integers, std::vector<float>, std::vector<std::string>> value;
};

class Graph {
 public:
  /// A vector with one entry a row. All inputs come before the first node. A taken name gets underscores after it.
  Value input(std::string name, Type type, std::string_view description);
  Value output(std::string name, const Value& value, Type type, std::string_view description);

  /// An operator whose name has the prefix "ml." is one of ai.onnx.ml.
  Value node(std::string_view operation, const std::vector<Value>& inputs,
             const std::vector<Attribute>& attributes = {});
  Value cast(const Value& value, Type type) { return node("Cast", {value}, {{"to", static_cast<std::int64_t>(type)}}); }

  /// Of float, double or std::int64_t.
  template <class T>
  Value vector(const std::vector<T>& values) {
    return constant(std::span(values), {std::ssize(values)});
  }
  template <class T>
  Value scalar(T value) {
    return constant(std::span<const T>(&value, 1), {});
  }

  /// The bytes of a .onnx file.
  std::string file(std::string_view description, const std::map<std::string, std::string>& metadata) const;

 private:
  template <class T>
  Value constant(std::span<const T> values, const Integers& shape);
  Value claim(std::string name);
  Value add_once(int graph_field, std::string message, int name_field);
  void declare(int graph_field, const Value& name, Type type, std::string_view description);

  std::string graph_;  // The fields of a GraphProto.
  std::set<Value> names_;
  std::unordered_map<std::string, Value> known_;  // By their messages, without their names.
};

}  // namespace hanse::onnx
