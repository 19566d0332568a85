// What a job asks for. Flags and TOML files both set it through the one table of settings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/privacy/budget.hpp"

namespace hanse {

enum class ModelKind : std::uint8_t { logistic };
template <>
inline constexpr auto kNames<ModelKind> = std::array{"logistic"};

enum class Share : std::uint8_t { gradients, coefficients };
template <>
inline constexpr auto kNames<Share> = std::array{"gradients", "coefficients"};

enum class Sampling : std::uint8_t { none, uniform, mvc, mmse };
template <>
inline constexpr auto kNames<Sampling> = std::array{"none", "uniform", "mvc", "mmse"};

/// How one model is trained.
struct Recipe {
  ModelKind model = ModelKind::logistic;
  Share share = Share::gradients;
  Sampling sampling = Sampling::mvc;
  Mechanism mechanism = Mechanism::laplace;
  double delta = 1e-8;  // Gaussian noise only.
};

inline constexpr double kLeastRunEpsilon = 0.01;
inline constexpr std::size_t kMostRuns = 1000;

/// A sweep trains `repeats` models for each of `epsilons`.
struct Plan {
  Recipe recipe;
  std::vector<double> epsilons{1};
  std::uint32_t repeats = 1;
  double alert_rate = 0.01;  // The share of rows that investigators can review.
};

struct Setting {
  std::string name;  // The flag without its dashes, and the TOML key.
  std::string help;
  bool is_switch = false;                                    // A flag with no value, which is set with "true".
  void (*set)(Plan& plan, std::string_view text) = nullptr;  // Lists are separated by commas. Refuses bad values.
  std::string (*get)(const Plan& plan) = nullptr;
};

const std::vector<Setting>& plan_settings();

}  // namespace hanse
