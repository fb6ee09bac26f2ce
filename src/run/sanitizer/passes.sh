# sh -c THIS SANITIZER FOLDER PROGRAM ARGUMENTS...
# Runs the program under each tool in turn, as one command, so that a scheduler queues it once.
folder=$1
shift
trap 'exit 130' INT
trap 'exit 143' TERM HUP

# CUDA 12.6 and older refuse this option, and keep the paths anyway.
whole_paths=
"$0" --help </dev/null 2>/dev/null | grep -q -e --strip-paths && whole_paths='--strip-paths no'

# Debian's does not find its own libraries.
libraries=${0%/*}/../lib/nvidia-cuda-toolkit/compute-sanitizer
[ -d "$libraries" ] || libraries=

# By default older ones leave out a script's children, and ten users take all the ports.
pass() {
  log=$1 tool=$2 option=$3 value=$4
  shift 4
  echo "warpdeck: running under $tool" >&2
  "$0" --tool "$tool" "$option" "$value" --log-file "$logs/$log.txt" $whole_paths \
    --target-processes all --max-connections 64 ${libraries:+--injection-path "$libraries"} \
    --print-limit 2000 --check-exit-code no --require-cuda-init no "$@"
}

again() {
  if [ -t 0 ]; then pass "$@"; else pass "$@" <"$folder/input"; fi
}

# The sanitizer gives % a meaning in the name of its log.
logs=$(printf %s "$folder" | sed 's/%/%%/g')

if [ -t 0 ]; then
  pass memcheck memcheck --leak-check full --padding 256 "$@"
  status=$?
else
  # Every pass gets the input that the first one read. The input may never end.
  mkfifo "$folder/pipe" || exit
  exec 3<&0
  tee "$folder/input" <&3 >"$folder/pipe" &
  pass memcheck memcheck --leak-check full --padding 256 "$@" <"$folder/pipe"
  status=$?
  kill $! 2>/dev/null
fi
# What keeps one tool from its work keeps the others from theirs.
grep -qs 'SUMMARY:' "$folder/memcheck.txt" || exit $status
again racecheck racecheck --racecheck-report analysis "$@"
# Only single hazards name their threads, and one race can have enough of them to hide the next.
if grep -qs 'Race reported' "$folder/racecheck.txt"; then
  again hazards racecheck --racecheck-report hazard "$@"
fi
again initcheck initcheck --check-api-memory-access no "$@"
again synccheck synccheck --print-level warn "$@"
exit $status
