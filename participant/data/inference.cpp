// A schema is guessed from the first rows, and the one pass that loads the file also tests the guess. Only columns that
// loading cannot test are surveyed in full beforehand, and all of them if the guess fails.
#include "participant/data/inference.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "participant/data/decoder.hpp"
#include "participant/data/description.hpp"
#include "participant/data/verdict.hpp"

namespace hanse {
namespace {

struct Candidate {
  std::string name;
  std::size_t field = 0;
  Hint hint = Hint::none;
  bool ignored = false;  // As an input. Its role still needs its notation.
  Survey survey;
  bool surveyed_fully = false;
  ColumnVerdict verdict;

  bool is_input() const { return !ignored && verdict.left_out.empty(); }
  bool is_category() const { return is_input() && verdict.kind == ColumnKind::category; }
};

bool precedes(const std::string& left, const std::string& right) {
  return strverscmp(level_key(left).c_str(), level_key(right).c_str()) < 0;
}

std::vector<std::string> named_columns(const DataFile& file, const Roles& roles) {
  if (roles.label.empty()) fail("name the column that marks fraud with --label");
  if (!file.mapping.columns.empty() || !file.mapping.levels.empty()) {
    fail("a mapping of columns or levels needs a schema to map onto: here it can list the label's spellings only");
  }
  std::vector<std::string> names{roles.label, roles.id, roles.customer, roles.time, roles.amount};
  std::erase(names, "");
  return names;
}

/// Keeps the commonest levels in `column`, and returns each row's code.
std::vector<float> keep_commonest(TextColumn text, Column& column) {
  std::vector<std::size_t> counts(text.levels.size());
  for (const std::uint32_t code : text.codes) ++counts[code];
  std::vector<std::uint32_t> kept(text.levels.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::erase_if(kept, [&](std::uint32_t code) { return match_key(text.levels[code]).empty(); });
  std::ranges::sort(kept, std::greater(), [&](std::uint32_t code) { return std::pair(counts[code], ~code); });
  if (kept.size() > kInferredLevels) kept.erase(kept.begin() + kInferredLevels, kept.end());
  std::ranges::sort(kept, precedes, [&](std::uint32_t code) -> const std::string& { return text.levels[code]; });

  std::vector<float> recoded;
  recoded.reserve(text.levels.size());
  for (const std::string& level : text.levels) recoded.push_back(static_cast<float>(kept.size() + level.empty()));
  for (const std::uint32_t code : kept) {
    recoded[code] = static_cast<float>(column.levels.size());
    column.levels.push_back(text.levels[code]);
  }
  std::vector<float> values(text.codes.size());
  std::ranges::transform(text.codes, values.begin(), [&](std::uint32_t code) { return recoded[code]; });
  return values;
}

bool is_nearly_all_other(const std::vector<float>& codes, const Column& column) {
  if (column.levels.size() < kInferredLevels) return false;
  const auto listed = std::ranges::count_if(codes, [](float code) { return code < kInferredLevels; });
  return std::ranges::count(codes, float{kInferredLevels}) > 19 * listed;
}

/// Whether a category that was judged on the first rows went on as it began.
bool stays_category(const TextColumn& text) {
  const auto missing = std::ranges::find(text.levels, "") - text.levels.begin();
  const std::size_t filled = text.codes.size() - std::ranges::count(text.codes, missing);
  return 2 * text.levels.size() <= filled && text.levels.size() <= kMostCategoryValues &&
         std::ranges::none_of(text.levels, [](const std::string& level) {
           return read_number(level).any() || read_moment(level).any();
         });
}

class Inference {
 public:
  Inference(const DataFile& file, const Roles& roles, const ReadOptions& options)
      : file_(file), options_(options), source_(file, named_columns(file, roles), Passes::several) {
    const auto spelled = [&](const std::string& name) {
      return name.empty() ? name : source_.outline().columns[source_.field(name)];
    };
    schema_ = {.label = spelled(roles.label),
               .positive = roles.positive.empty() ? "1" : roles.positive,
               .id = spelled(roles.id),
               .customer = spelled(roles.customer),
               .time = spelled(roles.time),
               .amount = spelled(roles.amount),
               .features = roles.behaviour ? usual_behaviours() : std::vector<Behaviour>()};
    schema_.features.insert(schema_.features.end(), roles.features.begin(), roles.features.end());
    list_candidates(roles);
    if (!roles.positive.empty() && file.mapping.fraud.empty() && file.mapping.genuine.empty()) find_negative();
  }

  Dataset run() {
    std::vector<Candidate*> all, unsure;
    for (Candidate& candidate : candidates_) {
      candidate.survey = survey_head(source_, std::array{candidate.field}).front();
      candidate.surveyed_fully = source_.outline().head_is_all;
      candidate.verdict = judge(candidate.name, candidate.hint, candidate.survey);
      all.push_back(&candidate);
      if (!candidate.verdict.checks_itself) unsure.push_back(&candidate);
    }
    if (source_.outline().head_is_all) return *load();
    survey_fully(unsure);
    try {
      if (auto dataset = load()) return *std::move(dataset);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a true fault comes again below.
    }
    survey_fully(all);
    return *load();
  }

 private:
  void list_candidates(const Roles& roles) {
    std::set<std::string> ignored;
    for (const std::string& name : roles.ignore) {
      const auto same = [key = match_key(name)](const std::string& each) { return match_key(each) == key; };
      if (std::ranges::none_of(source_.outline().columns, same)) source_.field(name);
      ignored.insert(match_key(name));
    }
    std::map<std::size_t, Hint> hints;
    for (const std::string& name : roles.categories) hints[source_.field(name)] = Hint::category;
    if (!roles.time.empty()) hints[source_.field(roles.time)] = Hint::time;
    if (!roles.amount.empty()) hints[source_.field(roles.amount)] = Hint::amount;

    for (std::size_t field = 0; field < source_.outline().columns.size(); ++field) {
      const std::string& name = source_.outline().columns[field];
      const std::string key = match_key(name);
      const bool hinted = hints.contains(field);
      if (key.empty() || key.starts_with("unnamed: ") || key.starts_with("__index_level_")) {
        left_out_ += describe_column(name, "left out", fmt::format("column {} has no name", field + 1));
      } else if (name != schema_.label && name != schema_.id && name != schema_.customer) {
        if (ignored.contains(key)) left_out_ += describe_column(name, "left out", "as asked");
        if (ignored.contains(key) && !hinted) continue;
        candidates_.push_back({name, source_.field(name), hinted ? hints[field] : Hint::none, ignored.contains(key)});
      }
    }
    // The file's order must not change a result.
    std::ranges::sort(candidates_, precedes, &Candidate::name);
  }

  /// The first spelling that is not fraud is genuine, and a third is an error.
  void find_negative() {
    const LabelSpellings known(schema_, file_);
    const std::size_t field = source_.field(schema_.label);
    const auto first_other = [&](const RowStretch& stretch) -> std::string {
      for (const std::string& spelling : decode_texts({stretch, field, source_.format()}).levels) {
        if (known.find(spelling).value_or(Label::genuine) == Label::genuine) return spelling;
      }
      return "";
    };
    survey_head(source_, std::array{field});  // Reports a column that cannot be read at all.
    std::string other = first_other(source_.outline().head);
    if (other.empty()) {
      source_.scan([&](const RowStretch& stretch) {
        return [&, found = first_other(stretch)] { other = other.empty() ? found : other; };
      });
    }
    if (!known.find(other)) schema_.negative = other;
  }

  void survey_fully(const std::vector<Candidate*>& chosen) {
    std::vector<std::size_t> fields(chosen.size());
    std::ranges::transform(chosen, fields.begin(), &Candidate::field);
    auto surveys = survey_file(source_, fields);
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      chosen[index]->survey = std::move(surveys[index]);
      chosen[index]->surveyed_fully = true;
      chosen[index]->verdict = judge(chosen[index]->name, chosen[index]->hint, chosen[index]->survey);
    }
  }

  /// Categories are read as further text columns, since their levels are not known yet. Nothing if the guess was wrong.
  std::optional<Dataset> load() {
    Schema schema = schema_;
    ReadOptions options = options_;
    std::vector<Survey> quantities;
    for (const Candidate& candidate : candidates_) {
      const ColumnVerdict& verdict = candidate.verdict;
      if (candidate.is_category()) options.texts.push_back(candidate.name);
      if (!verdict.left_out.empty() || verdict.kind == ColumnKind::category) continue;
      quantities.push_back(candidate.survey);
      if (candidate.ignored) continue;
      schema.columns.push_back({.name = candidate.name, .kind = verdict.kind, .offset = verdict.offset});
      if (schema.amount.empty() && verdict.kind == ColumnKind::number && is_named_amount(candidate.name)) {
        schema.amount = candidate.name;
      }
    }
    validate_behaviours(schema);
    const RowDecoder decoder(source_, file_, schema, options, settle_format(std::as_const(source_), quantities));
    Dataset dataset = load_rows(source_, decoder);
    if (dataset.table.size() == 0) fail("{} has a header and no rows", source_.name());
    dataset.schema = std::move(schema);
    if (!add_categories(dataset)) return std::nullopt;

    std::string left_out = left_out_, hints;
    for (const Candidate& candidate : candidates_) {
      if (!candidate.is_input() && !candidate.ignored)
        left_out += describe_column(candidate.name, "left out", candidate.verdict.left_out);
      if (candidate.is_input() && candidate.verdict.may_be_codes)
        hints += describe_column(candidate.name, "check", "read as a quantity: if it holds codes, give --category");
    }
    if (dataset.schema.inputs().empty()) fail("{} has no column to learn from\n{}", source_.name(), left_out);
    dataset.schema.validate();
    dataset.description = describe(dataset, source_, decoder) + left_out + hints;
    return dataset;
  }

  bool add_categories(Dataset& dataset) {
    auto text = dataset.texts.begin() + std::ssize(options_.texts);
    std::ptrdiff_t position = 0, input = 0;
    for (Candidate& candidate : candidates_) {
      if (!candidate.is_input()) continue;
      if (candidate.is_category()) {
        if (!candidate.surveyed_fully && candidate.hint == Hint::none && !stays_category(*text)) return false;
        Column column{.name = candidate.name, .kind = ColumnKind::category};
        std::vector<float> codes = keep_commonest(std::move(*text++), column);
        if (candidate.hint == Hint::none && is_nearly_all_other(codes, column)) {
          candidate.verdict.left_out = "an identifier: its commonest values cover few rows (--category keeps it)";
          continue;
        }
        dataset.table.inputs.insert(dataset.table.inputs.begin() + input, std::move(codes));
        dataset.schema.columns.insert(dataset.schema.columns.begin() + position, std::move(column));
      }
      ++position;
      input += candidate.verdict.kind == ColumnKind::timestamp ? 2 : 1;
    }
    dataset.texts.resize(options_.texts.size());
    return true;
  }

  const DataFile& file_;
  const ReadOptions& options_;
  RowSource source_;
  Schema schema_;  // The label and roles.
  std::vector<Candidate> candidates_;
  std::string left_out_;
};

}  // namespace

Dataset infer_dataset(const DataFile& file, const Roles& roles, const ReadOptions& options) try {
  return Inference(file, roles, options).run();
} catch (const std::bad_alloc&) {
  fail_out_of_memory(file);
}

Schema draft_of(Schema schema) {
  for (Column& column : schema.columns) column = {.name = column.name, .kind = column.kind};
  return schema;
}

}  // namespace hanse
