#include "cli/parser.hpp"

#include <CLI/CLI.hpp>

namespace ferry::cli {
namespace {

using Takes = Command::Takes;

std::string check_above_zero(const std::string& text) {
  return std::strtod(text.c_str(), nullptr) > 0 ? "" : text + " is no number above zero";
}

/// An option whose value was forgotten would otherwise take the next option as its value.
std::string check_is_value(const std::string& text) {
  return text.starts_with("--") ? "its value is missing before " + text : "";
}

/// No program fits in a megabyte, so a number below that can only mean MiB.
std::string with_size_unit(std::string text) {
  const bool is_bare = !text.empty() && text.size() < 7 && std::ranges::all_of(text, ::isdigit);
  return is_bare ? text + "MiB" : text;
}

void add_option(CLI::App& command, const Option& option) {
  if (bool* const* const flag = std::get_if<bool*>(&option.target)) {
    command.add_flag(option.name, **flag, option.help);
    return;
  }
  CLI::Option* const added =
      std::visit([&](auto* value) { return command.add_option(option.name, *value, option.help); },
                 option.target);
  added->type_name(option.type);

  using enum Option::Constraint;
  if (option.constraint == required) added->required();
  if (option.constraint == bytes || option.constraint == memory_size)
    added->transform(CLI::AsSizeValue(false).description(""));
  if (option.constraint == memory_size) added->transform(with_size_unit);
  if (option.constraint == above_zero || option.constraint == memory_size)
    added->check(check_above_zero);
  if (option.most != 0) added->check(CLI::Range(std::uint64_t{1}, option.most).description(""));
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices).description(""));
  if (option.shows_default) added->capture_default_str();
  if (added->nonpositional()) added->allow_extra_args(false)->check(check_is_value);
}

std::string usage_of(Takes takes) {
  switch (takes) {
    case Takes::program: return "It takes FILE... [nvcc flags] [-- ARGS].\n";
    case Takes::nvcc_flags:
      return "It takes nvcc's files and flags, and --check for a checked build.\n";
    case Takes::command: return "It takes -- COMMAND [ARGS].\n";
    default: return "";
  }
}

void add_command(CLI::App& app, Command& command) {
  const Command::Description& description = command.description;
  CLI::App* const added = app.add_subcommand(description.name, description.job);
  added->footer(usage_of(description.takes) + "Example: " + description.example);
  added->allow_extras(description.takes == Takes::program);
  for (const Option& option : command.options()) add_option(*added, option);
}

/// Returns where the command line of `ferry exec` begins. The -- may be left out, as with env.
Words::const_iterator end_of_options(Command& command, const Words& words) {
  const Options options = command.options();
  auto word = words.begin() + 1;
  for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
    const auto option = std::ranges::find(options, *word, &Option::name);
    const bool takes_value =
        option != options.end() && !std::holds_alternative<bool*>(option->target);
    if (takes_value && word + 1 != words.end() && word[1] != "--") ++word;
  }
  return word;
}

/// Gives the command the words that CLI11 must not see, and returns where those begin.
Words::const_iterator set_aside(Command& command, const Words& words) {
  const bool wants_help = words.size() == 2 && (words[1] == "--help" || words[1] == "-h");
  if (command.description.takes == Takes::nvcc_flags && !wants_help) {
    command.nvcc_words.assign(words.begin() + 1, words.end());
    return words.begin() + 1;
  }
  if (command.description.takes == Takes::command) {
    const auto first = end_of_options(command, words);
    command.program_words.assign(first != words.end() && *first == "--" ? first + 1 : first,
                                 words.end());
    return first;
  }
  if (command.description.takes != Takes::program) return words.end();
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end()) command.program_words.assign(dashes + 1, words.end());
  return dashes;
}

}  // namespace

Command* find_command(const Commands& commands, const Words& words) {
  for (const std::unique_ptr<Command>& command : commands) {
    if (!words.empty() && command->description.name == words.front()) return command.get();
  }
  return nullptr;
}

Parsed parse(const Commands& commands, const Words& words) {
  CLI::App app("Takes data to an accelerator, runs a kernel, and brings the result back.", "ferry");
  app.set_version_flag("--version", "ferry " FERRY_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Example: ferry check reduce.cu\nEach command has its own --help.");
  for (const std::unique_ptr<Command>& command : commands) add_command(app, *command);

  Command* const first = find_command(commands, words);
  const auto own_end = first ? set_aside(*first, words) : words.end();
  try {
    app.parse(Words(std::make_reverse_iterator(own_end), words.rend()));
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return {};
    return {.status = Status::not_done, .error = error.what()};
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return {.status = Status::not_done};
  }
  const CLI::App& chosen = *app.get_subcommands().front();
  Command* const command = find_command(commands, {chosen.get_name()});
  if (command->description.takes == Takes::program) command->nvcc_words = chosen.remaining();
  return {command};
}

}  // namespace ferry::cli
