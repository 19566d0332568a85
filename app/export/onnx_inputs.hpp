// The part of an ONNX graph that turns raw columns into a model's inputs, as reading a data file does.
#pragma once

#include <functional>

#include "app/export/onnx_graph.hpp"
#include "common/model/schema.hpp"

namespace hanse::onnx {

class Inputs {
 public:
  /// Declares every column of the schema, whether or not the model reads it. The schema must outlive this.
  Inputs(Graph& graph, const Schema& schema);

  /// One of Schema::inputs(), as floats of shape [rows, 1].
  Value operator[](std::size_t input);
  /// Floats of that shape.
  Value filled(float value);
  /// A line for each of the graph's inputs.
  const std::string& description() const { return description_; }

 private:
  enum class Form : std::uint8_t { number, text, seconds, history };

  Value declare(const std::string& column, Form form);
  void add(const Column& column);
  void add(const Behaviour& feature, const Schema& schema);

  Graph& graph_;
  std::map<std::pair<std::string, Form>, Value> declared_;
  std::vector<std::function<Value()>> recipes_;  // Put off, so that an unread column costs nothing.
  std::map<std::size_t, Value> made_;
  std::string description_;
};

}  // namespace hanse::onnx
