// What a job asks for. Flags and TOML files both set it through the one table of settings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/privacy/budget.hpp"

namespace hanse {

enum class ModelKind : std::uint8_t { logistic, svm, lda, qda, forest, boosted };
template <>
inline constexpr auto kNames<ModelKind> = std::array{"logistic", "svm", "lda", "qda", "forest", "boosted"};

inline bool is_discriminant(ModelKind kind) { return kind == ModelKind::lda || kind == ModelKind::qda; }

enum class Share : std::uint8_t { gradients, coefficients };
template <>
inline constexpr auto kNames<Share> = std::array{"gradients", "coefficients"};

/// `automatic` is mVc for a private logistic regression and its baselines, and otherwise none.
enum class Sampling : std::uint8_t { automatic, none, uniform, under, smote, mvc, mmse };
template <>
inline constexpr auto kNames<Sampling> = std::array{"auto", "none", "uniform", "under", "smote", "mvc", "mmse"};

enum class Picking : std::uint8_t { by_class, overall };
template <>
inline constexpr auto kNames<Picking> = std::array{"by-class", "overall"};

struct SelfTraining {
  double step = 0.05;  // van Son's z: the share of the initial pool that each iteration adopts.
  double confidence = 0.9;
  Picking selection = Picking::by_class;
  bool gradual = false;  // Whether pseudo-labelled rows weigh i / I in iteration i.
  bool operator==(const SelfTraining&) const = default;
};

struct Multistage {
  std::uint32_t stages = 8;  // At most. One gives the bagging baseline.
  std::uint32_t undersamples = 5;
  bool operator==(const Multistage&) const = default;
};

/// The further choices that a sweep compares with a recipe's own. Whatever trains a single model refuses them.
struct Rivals {
  std::vector<ModelKind> models;
  std::vector<Mechanism> mechanisms;
};

/// How one model is trained.
struct Recipe {
  ModelKind model = ModelKind::logistic;
  Share share = Share::gradients;
  Sampling sampling = Sampling::automatic;
  Mechanism mechanism = Mechanism::laplace;
  double delta = 1e-8;  // Gaussian noise only.
  bool self_train = false;
  SelfTraining self_training;
  bool cascade = false;
  Multistage multistage;
  Rivals rivals;
};

/// Refuses settings that contradict each other.
void check(const Recipe& recipe);
/// Also refuses, with the reason, what a federation cannot do privately.
void check_private(const Recipe& recipe);

inline constexpr double kLeastRunEpsilon = 0.01;
inline constexpr std::size_t kMostRuns = 1000;

/// A sweep trains `repeats` models for each of `epsilons`, by each of its methods.
struct Plan {
  Recipe recipe;
  std::vector<double> epsilons{1};
  std::uint32_t repeats = 1;
  double alert_rate = 0.01;  // The share of rows that investigators can review.
  bool secure_aggregation = false;
  std::uint32_t honest = 0;  // How many banks each simulated bank assumes honest. 0 is all but one.
};

/// A plan without rivals for each model under each mechanism, in the order given.
std::vector<Plan> methods_of(const Plan& plan);

inline std::size_t run_count(const Plan& plan) { return methods_of(plan).size() * plan.epsilons.size() * plan.repeats; }
/// Refuses a plan if a federation cannot follow one of its methods.
void check_private(const Plan& plan);

struct Setting {
  std::string name;  // The flag without its dashes, and the TOML key.
  std::string help;
  bool is_switch = false;                                    // A flag with no value, which is set with "true".
  void (*set)(Plan& plan, std::string_view text) = nullptr;  // Lists are separated by commas. Refuses bad values.
  std::string (*get)(const Plan& plan) = nullptr;
};

const std::vector<Setting>& plan_settings();

}  // namespace hanse
