#include "completion.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace ferry::cli {
namespace {

constexpr std::string_view device_names = "auto gpu cpu sim cuda opencl mlu";

std::vector<std::string> long_options(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::Option* const option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back(name);
  }
  return names;
}

std::string bash_script(const CLI::App& app) {
  std::vector<std::string> commands;
  std::string cases;
  for (const CLI::App* const command : app.get_subcommands({})) {
    commands.push_back(command->get_name());
    cases += fmt::format("    {}) words='--{}' ;;\n", command->get_name(),
                         join(long_options(*command), " --"));
  }
  return fmt::format(R"(_ferry() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $word == -* ]] || words=
  case ${{COMP_WORDS[COMP_CWORD-1]}} in --device | --against) words='{}' ;; esac
  ((COMP_CWORD > 1)) || words='{} --{}'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _ferry ferry)",
                     cases, device_names, join(commands, " "), join(long_options(app), " --"));
}

std::string fish_script(const CLI::App& app) {
  std::string script;
  for (const CLI::App* const command : app.get_subcommands({})) {
    script +=
        fmt::format("complete -c ferry -n __fish_use_subcommand -f -a {}\n", command->get_name());
    for (const std::string& name : long_options(*command)) {
      const bool takes_device = name == "device" || name == "against";
      script += fmt::format("complete -c ferry -n '__fish_seen_subcommand_from {}' -l {}{}\n",
                            command->get_name(), name,
                            takes_device ? fmt::format(" -x -a '{}'", device_names) : "");
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const CLI::App& app, const std::string& shell) {
  if (shell == "fish") return fish_script(app);
  return (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") + bash_script(app);
}

}  // namespace ferry::cli
