#!/usr/bin/env bash
# run.sh BUILD_TREE SECONDS [TARGET...]: each target on a core of its own. Its corpus, its log and
# its findings stay in BUILD_TREE/runs/TARGET, and a later run goes on from that corpus.
set -euo pipefail

tree=$1 seconds=$2
fuzzer=$tree/tests/fuzz/fuzzer
targets=("${@:3}")
((${#targets[@]} > 0)) || mapfile -t targets < <("$fuzzer" 2>/dev/null)

fuzz_one() {
  local target=$1 home=$tree/runs/$1
  mkdir -p "$home/corpus"
  if "$fuzzer" "--target=$target" "$home/corpus" "-max_total_time=$seconds" -timeout=120 \
    -rss_limit_mb=4096 -detect_leaks=0 -len_control=0 "-max_len=$(longest_input "$target")" \
    "-artifact_prefix=$home/" 2>"$home/log"; then
    echo "$target: nothing found; $(grep DONE "$home/log")"
  else
    echo "$target: FOUND something; see $home/log"
    return 1
  fi
}

# Many edits at once leave nothing that works.
longest_input() {
  case $1 in
    responses | recovery) echo 20 ;;
    *) echo 4096 ;;
  esac
}

# For speed. Leaks are still reported at the end.
export ASAN_OPTIONS=detect_stack_use_after_return=0:malloc_context_size=2
export UBSAN_OPTIONS=print_stacktrace=1
export tree seconds fuzzer
export -f fuzz_one longest_input
# shellcheck disable=SC2016  # The inner shell expands it.
printf '%s\0' "${targets[@]}" | xargs -0 -n 1 -P "$(nproc)" bash -c 'fuzz_one "$1"' -
