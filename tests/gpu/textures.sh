#!/usr/bin/env bash
# Records what a GPU prints for tests/data/textures, into FOLDER: textures.sh FOLDER
set -euo pipefail
out=$(realpath "$1")
cd "$(dirname "$0")/../data/textures"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

jobs=()
for name in api graphs repeats sampling surfaces; do
  nvcc -arch=sm_80 -w "$name.cu" -o "$scratch/$name" && "$scratch/$name" >"$out/$name.recorded.txt" &
  jobs+=($!)
done
failed=0
for job in "${jobs[@]}"; do wait "$job" || failed=1; done
exit $failed
