#include "cli/completion/completion_command.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace ferry::cli {
namespace {

constexpr std::string_view device_names = "auto gpu cpu sim cuda opencl mlu";

Words long_options(Command& command) {
  Words names{"help"};
  for (const Option& option : command.options()) {
    if (option.name.starts_with("--")) names.push_back(option.name.substr(2));
  }
  return names;
}

std::string bash_script(const Commands& all) {
  std::vector<std::string> commands;
  std::string cases;
  for (const std::unique_ptr<Command>& command : all) {
    commands.push_back(command->description.name);
    cases += fmt::format("    {}) words='--{}' ;;\n", command->description.name,
                         join(long_options(*command), " --"));
  }
  return fmt::format(R"(_ferry() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $word == -* ]] || words=
  case ${{COMP_WORDS[COMP_CWORD-1]}} in --device | --against) words='{}' ;; esac
  ((COMP_CWORD > 1)) || words='{} --help --version'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _ferry ferry)",
                     cases, device_names, join(commands, " "));
}

std::string fish_script(const Commands& all) {
  std::string script;
  for (const std::unique_ptr<Command>& command : all) {
    script += fmt::format("complete -c ferry -n __fish_use_subcommand -f -a {}\n",
                          command->description.name);
    for (const std::string& name : long_options(*command)) {
      const bool takes_device = name == "device" || name == "against";
      script += fmt::format("complete -c ferry -n '__fish_seen_subcommand_from {}' -l {}{}\n",
                            command->description.name, name,
                            takes_device ? fmt::format(" -x -a '{}'", device_names) : "");
    }
  }
  return script;
}

class CompletionCommand final : public Command {
 public:
  explicit CompletionCommand(const Commands& commands)
      : Command({"completion", "Print a script that completes these commands in a shell",
                 "eval \"$(ferry completion bash)\""}),
        commands_(commands) {}

  Options options() override {
    return {{.name = "shell",
             .target = &shell_,
             .type = "NAME",
             .help = "bash, zsh or fish",
             .constraint = Option::Constraint::required,
             .choices = {"bash", "zsh", "fish"}}};
  }

  int run(const Output& output) override {
    if (shell_ == "zsh") output.line("autoload -U +X bashcompinit && bashcompinit");
    output.line("", shell_ == "fish" ? fish_script(commands_) : bash_script(commands_));
    return static_cast<int>(Status::ok);
  }

 private:
  const Commands& commands_;
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> make_completion_command(const Commands& commands) {
  return std::make_unique<CompletionCommand>(commands);
}

}  // namespace ferry::cli
