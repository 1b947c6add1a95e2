#!/usr/bin/env bash
# clang-tidy, except on a unity file that has passed before with the same sources, flags and checks.
# run-clang-tidy calls this from the root, with the file as the last argument.
set -euo pipefail

file=${*: -1}
[[ $file == *.cxx ]] || exec clang-tidy-22 "$@"

fingerprint() {
  clang-tidy-22 --version
  git ls-files -z '*.clang-tidy' | xargs -0 sha256sum
  grep --fixed-strings -- "$file" build/sanitize/compile_commands.json
  local folders=(-I. -Inet/api -Isim/kit -Ibuild/sanitize/{sim,real})
  clang++-19 -std=c++20 -DREPRISE_SANITIZE "${folders[@]}" -M -MT '' "$file" |
    tr -d ':\134' | xargs sha256sum
}

passed=build/sanitize/tidy-passed
key=$(fingerprint | sha256sum | cut -d ' ' -f 1)
[[ -e $passed/$key ]] && exit 0
clang-tidy-22 "$@"
mkdir -p "$passed"
touch "$passed/$key"
