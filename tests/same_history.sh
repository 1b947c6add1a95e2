#!/usr/bin/env bash
# Two builds of the program must play the same seeds to the same histories.
set -euo pipefail

if (($# != 2)); then
  echo "usage: $0 REPRISE OTHER_REPRISE" >&2
  exit 2
fi

# Each line holds a run's trace hash, its counts and the branches that it reached.
histories() {
  "$1" sim run chaos power-loss --seeds 1..3 --set duration=10s --json
}

first=$(histories "$1")
second=$(histories "$2")
if [[ $(grep -c trace_hash <<<"$first") != 6 ]]; then
  echo "same_history: $1 did not report six runs" >&2
  exit 1
fi
if ! diff <(echo "$first") <(echo "$second"); then
  echo "same_history: $1 and $2 play the same seeds differently" >&2
  exit 1
fi
echo "same_history: $1 and $2 agree"
