#!/usr/bin/env bash
# Records what each part of the programs in tests/data/graphs prints, into FOLDER: graphs.sh FOLDER
set -euo pipefail
out=$(realpath "$1")
cd "$(dirname "$0")/../data/graphs"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

record() {
  local name=$1 part
  nvcc "$name.cu" -o "$scratch/$name" -arch=native "${@:2}"
  for part in $("$scratch/$name"); do
    timeout 8 "$scratch/$name" "$part" || echo "ended with $?"
  done >"$out/$name.recorded.txt"
}

record capture -lcublas -lcufft -lcurand &
capture=$!
record nodes &
record nested -rdc=true
wait $!
wait $capture
