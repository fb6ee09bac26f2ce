#!/usr/bin/env bash
# Records what NVIDIA's libraries and the tensor cores print for tests/data/libraries, into FOLDER: libraries.sh FOLDER
# Each program is also built with our own headers, and must then print the same.
set -euo pipefail
out=$(realpath "$1")
cd "$(dirname "$0")/../data/libraries"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

record() {
  local name=$1 flags=(-arch=sm_80 -lcublas -lcublasLt -lcufft -lcurand -lcusolver -lcusparse)
  nvcc "$name.cu" -o "$scratch/$name" "${flags[@]}"
  "$scratch/$name" >"$out/$name.recorded.txt"
  nvcc -I ../../../src/compile/build/headers "$name.cu" -o "$scratch/$name" "${flags[@]}"
  "$scratch/$name" | cmp - "$out/$name.recorded.txt"
}

jobs=()
for name in blas fft random random_device solver sparse tensor variants; do
  record "$name" &
  jobs+=($!)
done
failed=0
for job in "${jobs[@]}"; do wait "$job" || failed=1; done
exit $failed
