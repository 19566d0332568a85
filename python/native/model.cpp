// A model, and what it says of rows.
#include <iomanip>
#include <sstream>

#include "app/export/card.hpp"
#include "app/export/onnx.hpp"
#include "common/base/files.hpp"
#include "common/base/settings_file.hpp"

#include "participant/data/reader.hpp"
#include "participant/evaluate_file.hpp"
#include "participant/score_file.hpp"
#include "python/native/tables.hpp"
#include "python/native/values.hpp"
#include "python/native/watch.hpp"

namespace hanse::python {
namespace {

using SharedModel = std::shared_ptr<Model>;

/// Reads the last of the settings.
DataFile rows_of(const py::object& data, const Settings& settings) {
  DataFile file{.format = read_csv_format(settings), .mapping = read_mapping(settings.table("mapping"))};
  settings.finish();
  place_rows(file, data);
  return file;
}

/// The bytes of a double for each row.
std::string probabilities_of(const Scorer& scorer, const Dataset& batch) {
  std::vector<float> log_odds(batch.table.size());
  score(scorer, batch.table.rows(), log_odds);
  std::vector<double> probabilities(log_odds.size());
  std::ranges::transform(log_odds, probabilities.begin(), [](float each) { return probability(each); });
  return {reinterpret_cast<const char*>(probabilities.data()), probabilities.size() * sizeof(double)};
}

py::bytearray score_rows(const SharedModel& model, const py::object& data, const Path& settings,
                         const py::object& progress) {
  const auto work = [model, file = rows_of(data, Settings::load(settings))](const Checkpoint& checkpoint) {
    checkpoint("Scoring");
    std::string all;
    const auto keep = [&](const std::string& bytes) {
      checkpoint("");
      all += bytes;
    };
    stream_dataset(
        file, model->schema, {.labels_and_roles = false},
        [&](const Dataset& batch) { return probabilities_of(model->scorer, batch); }, keep);
    return all;
  };
  return py::bytearray(result_of(work, progress));
}

/// The command's CSV.
py::bytes explain_rows(const SharedModel& model, const py::object& data, std::size_t reasons, const Path& settings,
                       const py::object& progress) {
  const auto work = [model, reasons, file = rows_of(data, Settings::load(settings))](const Checkpoint& checkpoint) {
    checkpoint("Scoring, with reasons");
    std::ostringstream csv;
    score_file(*model, file, {}, csv, reasons);
    return std::move(csv).str();
  };
  return result_of(work, progress);
}

py::str card_of(const std::string& model_text, const std::optional<Path>& model_file, const py::object& test,
                const Path& path) {
  const Settings settings = Settings::load(path);
  CardSources sources{.results = model_file ? results_around(*model_file) : Path()};
  settings.read("results", sources.results);
  settings.read("logs", sources.logs);
  settings.read("authority", sources.authority);
  settings.read("revocations", sources.revocations);
  settings.read("receipts", sources.receipts);
  if (test.is_none()) {
    settings.finish();
  } else {
    sources.test = rows_of(test, settings);
  }
  return text_of(result_of([=](const Checkpoint&) { return model_card(model_text, sources); }, py::none()));
}

std::string evaluate_rows(const SharedModel& model, const py::object& data, const Path& path,
                          const py::object& progress) {
  const Settings settings = Settings::load(path);
  EvaluateOptions options;
  settings.read("compare", options.compare);
  settings.read("amount", options.amount);
  settings.read("alert_rate", options.alert_rate);
  const auto work = [model, options, file = rows_of(data, settings)](const Checkpoint& checkpoint) {
    checkpoint("Measuring the model");
    return to_json_text(evaluate_file(*model, file, options));
  };
  return result_of(work, progress);
}

/// CSV with every cell in quotes, and with no guard against formulas, since it is not for a spreadsheet.
std::string quoted_lines(const Dataset& batch) {
  std::ostringstream lines;
  for (std::size_t row = 0; row < batch.table.size(); ++row) {
    for (const TextColumn& column : batch.texts) {
      lines << std::quoted(column.levels[column.codes[row]], '"', '"') << (&column == &batch.texts.back() ? '\n' : ',');
    }
  }
  return std::move(lines).str();
}

/// These columns' cells as they are written. `settings` are those of the call that the columns are kept for.
py::bytes read_texts(const py::object& data, const std::vector<std::string>& names, const Path& settings) {
  DataFile file{.format = read_csv_format(Settings::load(settings))};
  place_rows(file, data);
  const auto work = [file, names](const Checkpoint& checkpoint) {
    std::string lines;
    const auto keep = [&](const std::string& text) {
      checkpoint("");
      lines += text;
    };
    stream_dataset(file, {}, {.labels_and_roles = false, .texts = names}, quoted_lines, keep);
    return lines;
  };
  return result_of(work, py::none());
}

}  // namespace

void bind_model(py::module_& module) {
  py::class_<Model, SharedModel>(module, "Model")
      .def(py::init(&parse_model))
      .def("score", score_rows)
      .def("explain", explain_rows)
      .def("evaluate", evaluate_rows)
      .def("onnx", [](const Model& model) { return py::bytes(to_onnx(model).bytes); });
  module.def("model_card", card_of);
  module.def("read_texts", read_texts);
  module.def("write_private_file", [](const Path& path, std::string_view content, bool replace) {
    write_file(path, content, {.replace = replace, .owner_only = true});
  });
}

}  // namespace hanse::python
