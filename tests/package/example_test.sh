#!/usr/bin/env bash
# Builds docs/examples/property-test outside the checkout, and runs its tests.
#
#   example_test.sh installed BUILD_FOLDER    against what that build installs
#   example_test.sh fetched                   by FetchContent from this checkout's last commit
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$root/docs/examples/property-test" "$scratch/example"

if [[ $1 == installed ]]; then
  cmake --install "$2" --prefix "$scratch/first" >/dev/null
  mv "$scratch/first" "$scratch/prefix" # A package has to work wherever it is unpacked.
  if grep -rlE "boost/|fmt/|\"(core|net|sim|real)/" "$scratch/prefix/include"; then
    echo "these public headers include what is not public" >&2
    exit 1
  fi
  source_of_reprise=("-DCMAKE_PREFIX_PATH=$scratch/prefix")
else
  commit=$(git -C "$root" rev-parse HEAD)
  source_of_reprise=("-DREPRISE_GIT_URL=file://$root" "-DREPRISE_GIT_TAG=$commit")
fi

cmake -S "$scratch/example" -B "$scratch/build" -G Ninja "${source_of_reprise[@]}"
cmake --build "$scratch/build" --parallel "$(nproc)"
ctest --test-dir "$scratch/build" --verbose --no-tests=error
