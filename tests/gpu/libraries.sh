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
for name in blas fft fused random random_device solver sparse statuses tensor variants; do
  record "$name" &
  jobs+=($!)
done
# Each of these may fault, and so has a process of its own.
nvcc -arch=native alignment.cu -o "$scratch/alignment"
tried=$(cut -d ' ' -f 1-3 alignment.recorded.txt)
xargs -L 1 "$scratch/alignment" <<<"$tried" >"$out/alignment.recorded.txt"
failed=0
for job in "${jobs[@]}"; do wait "$job" || failed=1; done
exit $failed
