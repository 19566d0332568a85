#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "app/usage/usage.hpp"

namespace hanse::usage {
namespace {

/// Text that roff takes for no request or escape. Its hyphens stay those that a shell reads.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char letter : text) {
    escaped += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter == '\n' ? ' ' : letter);
  }
  return escaped;
}

std::string value_of(const Argument& argument) {
  const std::string choices = fmt::to_string(fmt::join(argument.choices, "|"));
  return fmt::format("\\fI{}\\fR", roff(choices.empty() ? argument.value : choices));
}

std::string entry(const Argument& argument) {
  std::string head =
      argument.flags.empty() ? "" : fmt::format("\\fB{}\\fR", roff(fmt::to_string(fmt::join(argument.flags, ", "))));
  if (!argument.value.empty()) head += (head.empty() ? "" : " ") + value_of(argument);
  const std::string remark = argument.required && !argument.flags.empty() ? " (required)"
                             : argument.usual.empty()                     ? ""
                                                                          : " (default: " + argument.usual + ")";
  return fmt::format(".TP\n{}\n{}\n", head, roff(argument.help + remark));
}

std::string subsections(const Command& command) {
  std::string text =
      fmt::format(".SS {}\n{}\n.PP\n\\fB{}\\fR", roff(command.path), roff(command.help), roff(command.path));
  for (const Argument& positional : command.positionals) {
    text += positional.required ? " " + value_of(positional) : " [" + value_of(positional) + "]";
  }
  text += command.commands.empty() ? " [\\fIoptions\\fR]\n" : " \\fIcommand\\fR\n";
  for (const Argument& positional : command.positionals) text += entry(positional);
  for (const Argument& option : command.options) text += option.flags.back() == "--help" ? "" : entry(option);
  for (const Command& inner : command.commands) text += subsections(inner);
  return text;
}

}  // namespace

std::string manual_page(const Command& program) {
  std::string options, commands;
  for (const Argument& option : program.options) options += entry(option);
  for (const Command& command : program.commands) commands += subsections(command);
  return fmt::format(R"(.\" -*- coding: UTF-8 -*-
.TH {title} 1 "" "Hanse {version}" "User Commands"
.nh
.ad l
.SH NAME
{name} \- {summary}
.SH SYNOPSIS
\fB{name}\fR \fIcommand\fR [\fIarguments\fR] [\fIoptions\fR]
.SH OPTIONS
{options}.SH COMMANDS
{commands}.SH EXIT STATUS
0 on success. Otherwise a message on standard error says what went wrong.
.SH SEE ALSO
The manual in \fIshare/doc/{name}\fR, under the prefix where the program is installed.
)",
                     fmt::arg("title", boost::to_upper_copy(program.name)), fmt::arg("version", HANSE_VERSION),
                     fmt::arg("name", program.name),
                     fmt::arg("summary", roff(program.help.substr(program.help.find(' ') + 1))),
                     fmt::arg("options", options), fmt::arg("commands", commands));
}

}  // namespace hanse::usage
