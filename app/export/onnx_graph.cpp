// The field numbers are those of onnx.proto.
#include "app/export/onnx_graph.hpp"

#include <protozero/pbf_writer.hpp>

namespace hanse::onnx {
namespace {

using Writer = protozero::pbf_writer;

constexpr std::int64_t kIrVersion = 9;
constexpr std::int64_t kOperatorSet = 20;  // The first with RegexFullMatch.
constexpr std::int64_t kMlOperatorSet = 3;
constexpr const char* kMlDomain = "ai.onnx.ml";
constexpr std::string_view kMlPrefix = "ml.";

// clang-format off
struct ModelProto { enum { ir_version = 1, producer_name, producer_version, doc_string = 6, graph, opset_import, metadata_props = 14 }; };
struct OperatorSetIdProto { enum { domain = 1, version }; };
struct StringStringEntryProto { enum { key = 1, value }; };
struct GraphProto { enum { node = 1, name, initializer = 5, input = 11, output }; };
struct NodeProto { enum { input = 1, output, op_type = 4, attribute, domain = 7 }; };
struct AttributeProto { enum { name = 1, i = 3, s, floats = 7, ints, strings, type = 20 }; };
struct AttributeType { enum { integer = 2, string, floats = 6, ints, strings }; };
struct TensorProto { enum { dims = 1, data_type, float_data = 4, int64_data = 7, name, double_data = 10 }; };
struct ValueInfoProto { enum { name = 1, type, doc_string }; };
struct TypeProto { enum { tensor_type = 1 }; };
struct TensorTypeProto { enum { elem_type = 1, shape }; };
struct TensorShapeProto { enum { dim = 1 }; };
struct Dimension { enum { dim_param = 2 }; };
// clang-format on

// Each writes an attribute's value and returns its type.
int write_value(Writer& attribute, std::int64_t value) {
  attribute.add_int64(AttributeProto::i, value);
  return AttributeType::integer;
}
int write_value(Writer& attribute, const std::string& value) {
  attribute.add_string(AttributeProto::s, value);
  return AttributeType::string;
}
int write_value(Writer& attribute, const Integers& values) {
  attribute.add_packed_int64(AttributeProto::ints, values.begin(), values.end());
  return AttributeType::ints;
}
int write_value(Writer& attribute, const std::vector<float>& values) {
  attribute.add_packed_float(AttributeProto::floats, values.begin(), values.end());
  return AttributeType::floats;
}
int write_value(Writer& attribute, const std::vector<std::string>& values) {
  for (const std::string& value : values) attribute.add_string(AttributeProto::strings, value);
  return AttributeType::strings;
}

// Likewise for a tensor's entries.
Type write_data(Writer& tensor, std::span<const float> values) {
  tensor.add_packed_float(TensorProto::float_data, values.begin(), values.end());
  return Type::float32;
}
Type write_data(Writer& tensor, std::span<const double> values) {
  tensor.add_packed_double(TensorProto::double_data, values.begin(), values.end());
  return Type::float64;
}
Type write_data(Writer& tensor, std::span<const std::int64_t> values) {
  tensor.add_packed_int64(TensorProto::int64_data, values.begin(), values.end());
  return Type::int64;
}

/// A NodeProto without its output.
std::string node_message(std::string_view operation, const std::vector<Value>& inputs,
                         const std::vector<Attribute>& attributes) {
  std::string message;
  Writer node(message);
  if (operation.starts_with(kMlPrefix)) {
    operation.remove_prefix(kMlPrefix.size());
    node.add_string(NodeProto::domain, kMlDomain);
  }
  node.add_string(NodeProto::op_type, std::string(operation));
  for (const Value& input : inputs) node.add_string(NodeProto::input, input);
  for (const auto& [name, value] : attributes) {
    Writer attribute(node, NodeProto::attribute);
    attribute.add_string(AttributeProto::name, name);
    attribute.add_enum(AttributeProto::type, std::visit([&](auto& one) { return write_value(attribute, one); }, value));
  }
  return message;
}

}  // namespace

Value Graph::claim(std::string name) {
  while (!names_.insert(name).second) name += '_';
  return name;
}

Value Graph::add_once(int graph_field, std::string message, int name_field) {
  Value& name = known_[message];
  if (!name.empty()) return name;
  name = claim("_" + std::to_string(known_.size()));
  Writer(message).add_string(name_field, name);
  Writer(graph_).add_message(graph_field, message);
  return name;
}

void Graph::declare(int graph_field, const Value& name, Type type, std::string_view description) {
  Writer graph(graph_);
  Writer info(graph, graph_field);
  info.add_string(ValueInfoProto::name, name);
  info.add_string(ValueInfoProto::doc_string, std::string(description));
  Writer kind(info, ValueInfoProto::type);
  Writer tensor(kind, TypeProto::tensor_type);
  tensor.add_int32(TensorTypeProto::elem_type, static_cast<int>(type));
  Writer shape(tensor, TensorTypeProto::shape);
  Writer(shape, TensorShapeProto::dim).add_string(Dimension::dim_param, "rows");
}

Value Graph::input(std::string name, Type type, std::string_view description) {
  name = claim(std::move(name));
  declare(GraphProto::input, name, type, description);
  return name;
}

Value Graph::output(std::string name, const Value& value, Type type, std::string_view description) {
  name = claim(std::move(name));
  std::string message = node_message("Identity", {value}, {});
  Writer(message).add_string(NodeProto::output, name);
  Writer(graph_).add_message(GraphProto::node, message);
  declare(GraphProto::output, name, type, description);
  return name;
}

Value Graph::node(std::string_view operation, const std::vector<Value>& inputs,
                  const std::vector<Attribute>& attributes) {
  return add_once(GraphProto::node, node_message(operation, inputs, attributes), NodeProto::output);
}

template <class T>
Value Graph::constant(std::span<const T> values, const Integers& shape) {
  std::string message;
  Writer tensor(message);
  tensor.add_packed_int64(TensorProto::dims, shape.begin(), shape.end());
  tensor.add_int32(TensorProto::data_type, static_cast<int>(write_data(tensor, values)));
  return add_once(GraphProto::initializer, message, TensorProto::name);
}
template Value Graph::constant(std::span<const float>, const Integers&);
template Value Graph::constant(std::span<const double>, const Integers&);
template Value Graph::constant(std::span<const std::int64_t>, const Integers&);

std::string Graph::file(std::string_view description, const std::map<std::string, std::string>& metadata) const {
  std::string graph = graph_;
  Writer(graph).add_string(GraphProto::name, "hanse");
  std::string bytes;
  Writer model(bytes);
  model.add_int64(ModelProto::ir_version, kIrVersion);
  model.add_string(ModelProto::producer_name, "Hanse");
  model.add_string(ModelProto::producer_version, HANSE_VERSION);
  model.add_string(ModelProto::doc_string, std::string(description));
  model.add_message(ModelProto::graph, graph);
  for (const auto& [domain, version] : {std::pair("", kOperatorSet), {kMlDomain, kMlOperatorSet}}) {
    Writer set(model, ModelProto::opset_import);
    set.add_string(OperatorSetIdProto::domain, domain);
    set.add_int64(OperatorSetIdProto::version, version);
  }
  for (const auto& [key, value] : metadata) {
    Writer entry(model, ModelProto::metadata_props);
    entry.add_string(StringStringEntryProto::key, key);
    entry.add_string(StringStringEntryProto::value, value);
  }
  return bytes;
}

}  // namespace hanse::onnx
