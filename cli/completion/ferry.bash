# shellcheck shell=bash
# bash-completion loads this when the command is first completed, and names the command.
eval "$("${1:-ferry}" completion bash)"
