// flag_rows MODEL DATA prints each row that the model flags, with its score and its strongest reason.
#include <iostream>

#include "common/explain/contributions.hpp"
#include "participant/data/reader.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: flag_rows MODEL DATA\n";
    return 2;
  }
  const hanse::Model model = hanse::load_model(argv[1]);
  const hanse::Dataset data = hanse::read_dataset({.path = argv[2]}, model.schema, {.labels_and_roles = false});
  const hanse::Contributions explained = hanse::explain(model.scorer, hanse::reference_row(model), data.table.rows());
  const std::vector<hanse::Reason> reasons = hanse::top_reasons(explained, 1);
  const std::vector<hanse::Input> inputs = model.schema.inputs();
  for (std::size_t row = 0; row < data.table.size(); ++row) {
    const double score = hanse::probability(explained.log_odds[row]);
    if (score < model.threshold) continue;
    const hanse::Reason& reason = reasons[row];
    std::cout << row + 1 << '\t' << score << '\t' << (reason.contribution > 0 ? inputs[reason.input].name : "") << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
