# shellcheck shell=bash
# What the benchmarks beside other tools share. They work in a temporary folder, with the program that FARFLOW names.

scripts=$(dirname "$(readlink -f "$0")")

refuse() {
  echo "${0##*/}: $1" >&2
  exit 2
}

enter_scratch_folder() {
  if [[ -z ${FARFLOW:-} ]]; then
    # Builds if need be. The check for that is no part of a timed run.
    "$scripts/farflow" --version >/dev/null
    FARFLOW=$scripts/../cli/target/farflow/bin/farflow
  fi
  FARFLOW=$(command -v "$FARFLOW") || refuse "FARFLOW does not name a program"
  FARFLOW=$(realpath -s "$FARFLOW")
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder" || exit
}

# TaskVine's Python module lies in the same environment as its worker.
find_taskvine() {
  vine_python=$(dirname "$(readlink -f "$(command -v vine_worker)")")/python3
  "$vine_python" -c 'import ndcctools.taskvine' 2>/dev/null ||
    refuse "cannot find TaskVine; install conda-forge's ndcctools, and add its bin folder to PATH"
}

# TaskVine listens on every interface, so it gets a network of its own, with only loopback.
taskvine() {
  # shellcheck disable=SC2016 # for the inner shell
  unshare --map-root-user --net bash -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"' - \
    "$vine_python" "$scripts/bench.d/on_taskvine.py" "$@"
}

# Prints the seconds that a command takes. What it prints is shown only if it fails.
seconds() {
  local start=$EPOCHREALTIME
  "$@" >"$folder/printed" 2>&1 || refuse "$* failed: $(tail "$folder/printed")"
  awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.3f\n", end - start }'
}

# The median of an odd number of lines.
middle() { sort -g | awk '{ value[NR] = $1 } END { print value[(NR + 1) / 2] }'; }
