// The submodule hanse._core.spark: both sides of a silo on a cluster. Keys, coins and exact sums stay opaque bytes.
#include <pybind11/functional.h>
#include <tbb/global_control.h>

#include "app/log_jobs.hpp"
#include "common/base/log.hpp"
#include "common/base/settings_file.hpp"
#include "common/model/model.hpp"
#include "common/model/schema_file.hpp"
#include "participant/cluster/supplier.hpp"
#include "participant/data/reader.hpp"
#include "participant/queries/sums.hpp"
#include "python/native/tables.hpp"
#include "python/native/values.hpp"

namespace hanse::python {
namespace {

using namespace cluster;
using Unlocked = py::call_guard<py::gil_scoped_release>;

/// The reader's threads may need the interpreter to release a table.
template <class Work>
auto unlocked(const DataFile& file, const Work& work) {
  const py::gil_scoped_release release;
  return work(file);
}

/// Calls Python from any of the daemon's threads, which log what fails.
template <class Call>
auto locked(const Call& call) {
  const py::gil_scoped_acquire lock;
  try {
    return call();
  } catch (const py::error_already_set& error) {
    fail("{}", std::string(py::str(error.value())));
  }
}

Pinned pinned_of(const py::object& pinned) {
  using Run = std::function<std::vector<Bytes>(py::bytes, std::vector<std::uint32_t>)>;
  return {pinned.attr("summaries").cast<std::vector<Bytes>>(),
          [run = pinned.attr("run").cast<Run>()](const Bytes& request, std::span<const std::uint32_t> partitions) {
            return locked([&] { return run(request, {partitions.begin(), partitions.end()}); });
          }};
}

/// A participant whose rows the callbacks put on a cluster.
struct Bank {
  using Stamp = std::function<std::string()>;
  using Pin = std::function<py::object(Reading, std::optional<StoredRows>)>;

  ParticipantSettings settings;
  std::stop_source stop;

  Supplier supplier(const Stamp& stamp, const Pin& pin) const {
    return supplier_of(settings, {[&] { return locked(stamp); },
                                  [&](const Reading& reading, const std::optional<StoredRows>& files) {
                                    return locked([&] { return pinned_of(pin(reading, files)); });
                                  }});
  }
};

/// `settings` holds the options of a format and a mapping.
Reading reading_of(Schema schema, const std::optional<Path>& settings) {
  if (!settings) return {std::move(schema)};
  const Settings file = Settings::load(*settings);
  Reading reading{std::move(schema), read_csv_format(file), read_mapping(file.table("mapping"))};
  file.finish();
  return reading;
}

/// Each feature's name, and the column whose other rows it reads, if any.
std::vector<std::pair<std::string, std::string>> features_of(const Reading& reading) {
  std::vector<std::pair<std::string, std::string>> features;
  features.reserve(reading.schema.features.size());
  for (const Behaviour& each : reading.schema.features)
    features.emplace_back(each.name, !each.reads_other_rows() ? ""
                                     : each.by.empty()        ? reading.schema.customer
                                                              : each.by);
  return features;
}

void bind_reading(py::module_& module) {
  const auto of_file = [](const Path& schema, const std::optional<Path>& settings) {
    return reading_of(load_schema(schema), settings);
  };
  module.def("find_column", find_column);
  py::class_<Reading>(module, "Reading")
      .def(py::init(of_file), py::arg(), py::arg() = py::none())
      .def(py::init([](const Model& model, const Path& settings) { return reading_of(model.schema, settings); }))
      .def(py::pickle([](const Reading& reading) { return py::bytes(encode(reading)); },
                      [](const py::bytes& bytes) { return decode_reading(bytes); }))
      .def_property_readonly("id", [](const Reading& reading) { return reading.schema.id; })
      .def_property_readonly("customer", [](const Reading& reading) { return reading.schema.customer; })
      .def_property_readonly("features", features_of)
      .def("own_name", [](const Reading& reading, const std::string& name) { return reading.mapping.own_name(name); })
      .def("columns_read", columns_read);
}

void bind_columns(py::module_& module) {
  using Given = std::map<std::size_t, std::string>;
  const auto inputs = [](const Reading& reading, const py::handle& table, const Given& given) {
    return unlocked(data_file_of(table), [&](const DataFile& file) { return read_inputs(reading, file, given); });
  };
  module.def("features", [=](const Reading& reading, const py::handle& table) {
    const Table rows = inputs(reading, table, {});
    py::list buffers;
    for (const auto& values : std::span(rows.inputs).last(reading.schema.features.size()))
      buffers.append(buffer_of(values));
    return buffers;
  });
  module.def("scores", [=](const Model& model, const Reading& reading, const py::handle& table, const Given& given) {
    const Table rows = inputs(reading, table, given);
    std::vector<float> log_odds(rows.size());
    score(model.scorer, rows.rows(), log_odds);
    std::vector<double> scores(rows.size());
    std::ranges::transform(log_odds, scores.begin(), probability);
    return buffer_of(scores);
  });
  module.def("owner_keys", [](const py::handle& table, const std::string& column) {
    return buffer_of(unlocked(data_file_of(table), [&](const DataFile& file) { return owner_keys(file, column); }));
  });
  module.def("latest_row", [](const py::handle& table, const Path& settings) {
    transactions::LogJob job;
    read_log_job(Settings::load(settings), job);
    place_rows(job.data, table);
    const auto log = unlocked(job.data, [&](const DataFile& file) { return read_transaction_log(file, job.columns); });
    return std::ranges::max(log.transactions, {}, &transactions::Transaction::day).row;
  });
}

void bind_executor(py::module_& module) {
  const auto packed = [](const Reading& reading, const py::handle& table, const std::string& name) {
    const Packed result =
        unlocked(data_file_of(table, name), [&](const DataFile& file) { return pack(reading, file); });
    return std::pair(py::bytes(result.summary), py::bytes(result.rows));
  };
  module.def("pack", packed);
  module.def("limit_threads", [](std::size_t threads) {
    static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  });
  py::class_<Partition>(module, "Partition")
      .def(py::init<std::string_view, std::uint32_t, std::string_view>())
      .def("reply_to",
           [](const Partition& partition, std::string_view request) { return py::bytes(partition.reply_to(request)); });
}

void bind_bank(py::module_& module) {
  py::class_<SparkSettings>(module, "Settings")
      .def(py::init())
      .def_readwrite("table", &SparkSettings::table)
      .def_readwrite("partitions", &SparkSettings::partitions)
      .def_readwrite("order", &SparkSettings::order)
      .def_readwrite("cache_mb", &SparkSettings::cache_mb)
      .def_readwrite("trusted_network", &SparkSettings::trusted_network);
  py::class_<StoredRows>(module, "StoredRows")
      .def_readonly("parts", &StoredRows::parts)
      .def_property_readonly("base", [](const StoredRows& files) { return files.base.string(); })
      .def_readonly("parquet", &StoredRows::parquet)
      .def_readonly("columns", &StoredRows::columns)
      .def_readonly("separator", &StoredRows::separator)
      .def_readonly("encoding", &StoredRows::encoding)
      .def_readonly("header", &StoredRows::header);
  const auto run = [](const Bank& bank, const Bank::Stamp& stamp, const Bank::Pin& pin) {
    start_logging();
    run_participant(bank.settings, bank.supplier(stamp, pin), bank.stop.get_token());
  };
  const auto check = [](const Bank& bank, const Bank::Stamp& stamp, const Bank::Pin& pin) {
    std::vector<std::tuple<std::string, bool, std::string>> findings;
    for (const auto& [subject, passed, text] : check_participant(bank.settings, bank.supplier(stamp, pin)))
      findings.emplace_back(subject, passed, text);
    return findings;
  };
  py::class_<Bank>(module, "Bank")
      .def(py::init([](const Path& config) { return Bank{load_participant_settings(config)}; }))
      .def_property_readonly("settings", [](const Bank& bank) { return bank.settings.spark.value_or(SparkSettings()); })
      .def("run", run, Unlocked())
      .def("check", check, Unlocked())
      .def("stop", [](const Bank& bank) { bank.stop.request_stop(); });
}

/// Exact sums under a key of the caller's, by which whoever holds the rows compares a cluster with one machine.
void bind_comparison(py::module_& module) {
  const auto of_table = [](const Reading& reading, const py::handle& data, const Bytes& key) {
    return unlocked(data_file_of(data), [&](const DataFile& file) {
      return take_snapshot(reading.schema, read_dataset(file, reading.schema).table, {key}, {});
    });
  };
  const auto of_cluster = [](const Reading& reading, const py::object& pinned, const Bytes& key) {
    return take_snapshot(reading, pinned_of(pinned), {key}, {}, true).snapshot;
  };
  const auto sums = [](const Snapshot& snapshot, const std::vector<Bytes>& batch, std::uint64_t coin_key) {
    std::vector<Query> queries(batch.size());
    std::vector<Question> questions(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      check(queries[i] = decode_query(batch[i]), snapshot.silo->schema());
      questions[i] = {&queries[i], coin_key + i};
    }
    std::vector<std::vector<std::int64_t>> values;
    for (ExactSum& sum : bounded_sums(*snapshot.silo, questions)) values.push_back(std::move(sum.values));
    return values;
  };
  py::class_<Snapshot>(module, "Snapshot")
      .def_static("of_table", of_table)
      .def_static("of_cluster", of_cluster)
      .def_property_readonly("tag", [](const Snapshot& snapshot) { return snapshot.entry.tag; })
      .def("exact_sums", sums, Unlocked());
}

}  // namespace

void bind_spark(py::module_& module) {
  py::module_ spark = module.def_submodule("spark");
  bind_reading(spark);
  bind_columns(spark);
  bind_executor(spark);
  bind_bank(spark);
  bind_comparison(spark);
}

}  // namespace hanse::python
