#!/bin/bash
# older_tools.sh FOLDER OUT: records what one toolkit's sanitizer and CUPTI say, for tests/data/hardware/tools.
# FOLDER has that toolkit's compute-sanitizer, and what it built of faults.cu, mistakes.cu, add.cu and the recorder.
passes=$(cat "${PASSES:-$(dirname "$0")/../../src/run/sanitizer/passes.sh}")
folder=$(realpath "$1") out=$(realpath "$2")
cd "$folder" || exit
for case in faults.{bounds,shared_bounds,race,uninit,misaligned,assert} \
  mistakes.{null,barrier,threads,threads_checked,leak,malloc}; do
  mkdir -p "$out/$case"
  sh -c "$passes" "$folder/compute-sanitizer" "$out/$case" "./${case%.*}" "${case#*.}" \
    </dev/null >"$out/$case/printed" 2>&1 &
done
for case in add.1000000 mistakes.{threads,malloc,threads_checked}; do
  mkdir -p "$out/recorded.$case"
  CUDA_INJECTION64_PATH=$folder/recorder.so WARPDECK_RECORDING=$out/recorded.$case "./${case%.*}" "${case#*.}"
done
wait
