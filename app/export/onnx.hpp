// A model, with everything between raw columns and its score, as an ONNX file.
#pragma once

#include "common/model/model.hpp"

namespace hanse {

struct OnnxModel {
  std::string bytes;
  std::string description;  // Lines that name each input and output and say what it holds.
};

OnnxModel to_onnx(const Model& model);

}  // namespace hanse
