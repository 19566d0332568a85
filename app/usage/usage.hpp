// A command line's definitions as plain data, and the shell completions and manual page that are written from them.
#pragma once

#include <string>
#include <vector>

namespace hanse::usage {

struct Argument {
  std::vector<std::string> flags;  // Such as -h and --help. None for a positional argument.
  std::string value;               // What to call its value. Empty where it takes none.
  std::vector<std::string> choices;
  std::string help;
  std::string usual;  // The default.
  bool required = false;
};

struct Command {
  std::string name;
  std::string path;  // Such as "hanse job submit".
  std::string help;
  std::vector<Argument> positionals;
  std::vector<Argument> options;
  std::vector<Command> commands;
};

std::string bash_completion(const Command& program);
std::string zsh_completion(const Command& program);
/// In roff, for section 1.
std::string manual_page(const Command& program);

}  // namespace hanse::usage
