// `reprise completion`. Each script follows the words typed so far down the tree of commands, to a
// path such as "reprise topic create", and offers what belongs there. Otherwise it offers files.
#include <fmt/format.h>

#include "core/base/text.hpp"
#include "real/commands/commands.hpp"

namespace reprise::cli {
namespace {

using CommandsByPath = std::map<std::string, const Command*>;

void gather_paths(const Command& command, const std::string& path, CommandsByPath& paths) {
  paths[path] = &command;
  for (const Command& child : command.children) gather_paths(child, path + " " + child.name, paths);
}

std::string words_of(const Command& command) {
  std::vector<std::string> words;
  words.reserve(command.children.size());
  for (const Command& child : command.children) words.push_back(child.name);
  for (const Option& option : command.options) {
    if (!option.is_positional()) words.push_back(option.key());
  }
  return fmt::to_string(fmt::join(words, " "));
}

// For bash and zsh alike. It prints nothing for a path that is no command.
std::string words_function(const CommandsByPath& paths) {
  std::string text = "_reprise_words() {\n  case $1 in\n";
  for (const auto& [path, command] : paths) {
    text += fmt::format("    '{}') echo '{}' ;;\n", path, words_of(*command));
  }
  return text + "  esac\n}\n";
}

constexpr std::string_view bash_completer = R"sh(
_reprise() {
  local at=reprise word current=${COMP_WORDS[COMP_CWORD]}
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -n $(_reprise_words "$at $word") ]]; then at="$at $word"; fi
  done
  COMPREPLY=()
  for word in $(_reprise_words "$at"); do
    if [[ $word == -* && $current != -* ]]; then continue; fi
    if [[ $word == "$current"* ]]; then COMPREPLY+=("$word"); fi
  done
}
complete -o default -F _reprise reprise
)sh";

constexpr std::string_view zsh_completer = R"sh(
_reprise() {
  local at=reprise word
  local -a offers
  for word in ${words[2,CURRENT-1]}; do
    if [[ -n $(_reprise_words "$at $word") ]]; then at="$at $word"; fi
  done
  offers=($(_reprise_words "$at"))
  if [[ $PREFIX != -* ]]; then offers=(${offers:#-*}); fi
  compadd -a offers || _files
}
compdef _reprise reprise
)sh";

std::string fish_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) {
    if (letter == '\'' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + "'";
}

std::string fish_script(const CommandsByPath& paths) {
  std::string known;
  std::string offers;
  for (const auto& [path, command] : paths) {
    known += " " + fish_quoted(path);
    const std::string here = fmt::format("complete -c reprise -n '__reprise_at {}'", path);
    for (const Command& child : command->children) {
      offers += fmt::format("{} -f -a {} -d {}\n", here, child.name, fish_quoted(child.summary));
    }
    for (const Option& option : command->options) {
      if (!option.key().starts_with("--")) continue;
      offers += fmt::format("{} -l {}{} -d {}\n", here, option.key().substr(2),
                            option.value_name.empty() ? "" : " -r", fish_quoted(option.meaning));
    }
  }
  return fmt::format(R"(function __reprise_at
  set -l at reprise
  for word in (commandline -opc)[2..]
    if contains -- "$at $word"{}
      set at "$at $word"
    end
  end
  test "$at" = "$argv"
end
{})",
                     known, offers);
}

Result<void> print_completion(const Command& program, const std::string& shell) {
  CommandsByPath paths;
  gather_paths(program, "reprise", paths);
  if (shell == "bash" || shell == "zsh") {
    fmt::print("{}{}", words_function(paths), shell == "bash" ? bash_completer : zsh_completer);
  } else if (shell == "fish") {
    fmt::print("{}", fish_script(paths));
  } else {
    return bad_usage("there is no completion for {}: write bash, zsh or fish", quote(shell));
  }
  return {};
}

}  // namespace

Command completion_command(std::function<Command()> outline) {
  return {"completion",
          "Print a script that completes commands and flags",
          "source <(reprise completion bash)\nreprise completion fish | source",
          {{"shell", "bash|zsh|fish", "Your shell", Occurs::once}},
          [outline = std::move(outline)](const Arguments& arguments) {
            return print_completion(outline(), arguments.text("shell"));
          }};
}

}  // namespace reprise::cli
