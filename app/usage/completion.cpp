// Both scripts hold all their words, so completing never starts the program.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "app/usage/usage.hpp"

namespace hanse::usage {
namespace {

std::string quoted(const std::string& text) { return "'" + boost::replace_all_copy(text, "'", "'\\''") + "'"; }

/// Adds the lines of three `case` statements: the commands' paths, their words, and their options' values.
void add_bash_cases(const Command& command, std::string& paths, std::string& words, std::string& values) {
  std::vector<std::string> flags, names;
  for (const Argument& option : command.options) {
    for (const std::string& flag : option.flags) {
      flags.push_back(flag);
      if (option.value.empty()) continue;
      values += fmt::format("    '{} {}') words='{}' ;;\n", command.path, flag, fmt::join(option.choices, " "));
    }
  }
  for (const Argument& positional : command.positionals) {
    names.insert(names.end(), positional.choices.begin(), positional.choices.end());
  }
  for (const Command& inner : command.commands) {
    names.push_back(inner.name);
    paths += fmt::format("|'{}'", inner.path);
    add_bash_cases(inner, paths, words, values);
  }
  words +=
      fmt::format("    '{}') flags='{}' words='{}' ;;\n", command.path, fmt::join(flags, " "), fmt::join(names, " "));
}

std::string zsh_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\[]:").contains(letter)) escaped += '\\';
    escaped += letter == '\n' ? ' ' : letter;
  }
  return escaped;
}

std::string zsh_value(const Argument& argument) {
  return fmt::format(":{}:{}", zsh_escaped(argument.value),
                     argument.choices.empty() ? "_files" : fmt::format("({})", fmt::join(argument.choices, " ")));
}

std::string zsh_function_name(std::string path) {
  std::ranges::replace(path, ' ', '_');
  return "_" + path;
}

std::string zsh_functions(const Command& command) {
  std::string body = "  _arguments -C";
  const auto add = [&](const std::string& specification) { body += " \\\n    " + quoted(specification); };
  for (const Argument& option : command.options) {
    const bool bare = option.value.empty();
    for (const std::string& flag : option.flags) {
      add(fmt::format("*{}{}[{}]{}", flag, bare ? "" : "=", zsh_escaped(option.help), bare ? "" : zsh_value(option)));
    }
  }
  for (const Argument& positional : command.positionals) add(zsh_value(positional));
  const std::string name = zsh_function_name(command.path);
  if (command.commands.empty()) return fmt::format("{}() {{\n{}\n}}\n\n", name, body);
  add("1:command:->command");
  add("*::argument:->inner");
  std::string inner_functions, listed;
  for (const Command& inner : command.commands) {
    inner_functions += zsh_functions(inner);
    listed += "    " + quoted(inner.name + ":" + inner.help) + "\n";
  }
  return inner_functions + fmt::format(R"({0}() {{
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a choices=(
{1}  )
{2}
  case $state in
    command) _describe command choices ;;
    inner) (( $+functions[{0}_$line[1]] )) && {0}_$line[1] ;;
  esac
}}

)",
                                       name, listed, body);
}

}  // namespace

std::string bash_completion(const Command& program) {
  std::string paths, words, values;
  add_bash_cases(program, paths, words, values);
  return fmt::format(R"script(_{name}() {{
  local command={name} word flags words
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}}
  # Bash splits --flag=value into three words.
  if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD-2]}}; fi
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in {paths}) command+=" $word" ;; esac
  done
  case $command in
{words}  esac
  [[ $current == -* ]] && words=$flags
  case "$command $previous" in
{values}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _{name} {name}
)script",
                     fmt::arg("name", program.name), fmt::arg("paths", paths.substr(1)), fmt::arg("words", words),
                     fmt::arg("values", values));
}

std::string zsh_completion(const Command& program) {
  return fmt::format(R"(#compdef {0}

{1}if [[ $funcstack[1] == _{0} ]]; then _{0} "$@"; else compdef _{0} {0}; fi
)",
                     program.name, zsh_functions(program));
}

}  // namespace hanse::usage
