#!/bin/sh
# times.sh FOLDER: records the real times that the estimate is held to. The GPU must be idle.
set -eu
data=$(dirname "$0")/../data/estimate
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
for program in calibration tensor textbook variants held_out; do
    nvcc -arch=native -DTIMED "$data/$program.cu" -o "$scratch/$program"
    "$scratch/$program" >"$1/$program.tsv"
done
