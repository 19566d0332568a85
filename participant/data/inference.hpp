// Works out a schema from a file: numbers, categories, timestamps, and the identifiers to leave out.
#pragma once

#include <string>
#include <vector>

#include "participant/data/reader.hpp"

namespace hanse {

/// What the user says about the columns. Only the label is needed.
struct Roles {
  std::string label;
  std::string positive;  // Needed unless the labels are 1/0, true/false, yes/no or 1/-1.
  std::vector<std::string> ignore;
  std::vector<std::string> categories;  // Columns that would pass for numbers or identifiers.
  std::string id;
  std::string customer;
  std::string time;
  std::string amount;      // By default, a column that is plainly named as one.
  bool behaviour = false;  // Adds usual_behaviours().
  std::vector<Behaviour> features;
};

/// Reads the keys label, positive, ignore, category, id, customer, time, amount and behaviour, and any [[feature]].
Roles read_roles(const Settings& table);

/// Infers the schema and reads the rows under it. Levels come from the rows, so this is for data held in one place.
Dataset infer_dataset(const DataFile& file, const Roles& roles, const ReadOptions& options = {});

/// The schema without anything that was taken from the rows' values, for a consortium to review and complete.
Schema draft_of(Schema schema);

}  // namespace hanse
