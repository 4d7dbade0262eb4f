# shellcheck shell=bash disable=SC2034
# Loads the layout of a running testbed, and defines the functions that run commands on its hosts.

declare -a sites slurm_sites sge_sites kubernetes_sites gfarm_sites hdfs_sites s3_sites
declare -A scheduler storage address site_of nodes
declare slots rate delay site_path site_java hadoop_classpath user_id
# shellcheck source=/dev/null
source "$TESTBED/layout"
PATH=$site_path

# The hosts of a site, with the login host first.
hosts_of() { echo "$1 ${nodes[$1]}"; }

# The id of the holder: the idle process that keeps a host's namespaces open.
holder_of() { echo "$(<"$TESTBED/hosts/$1/holder")"; }

# The site's HADOOP_CONF_DIR, or nothing if it has no HDFS.
hadoop_conf_of() { [[ ${storage[$1]:-} != hdfs:* ]] || echo "$TESTBED/sites/$1/hadoop"; }

# install_command NAME [SCRIPT]: puts a script of this folder on every host's PATH.
install_command() {
  printf '#!/usr/bin/env bash\nTESTBED=%q exec %q "$@"\n' "$TESTBED" "$(dirname "${BASH_SOURCE[0]}")/${2:-$1}" >"$TESTBED/bin/$1"
  chmod +x "$TESTBED/bin/$1"
}

# on HOST COMMAND...
on() { "$TESTBED/bin/testbed-ctl" on "$@"; }

# serve HOST NAME COMMAND...: starts a server in a session of its own, where Ctrl-C does not reach it.
serve() { on "$1" setsid --fork "${@:3}" </dev/null &>"$TESTBED/hosts/$1/$2.log"; }

# await WHAT COMMAND...: repeats the command until it succeeds. The logs go with the testbed, so a failure shows them.
await() {
  local deadline=$((SECONDS + 60))
  until "${@:2}" &>"$TESTBED/await.log"; do
    if ((SECONDS > deadline)); then
      echo "testbed: gave up waiting for $1" >&2
      tail "$TESTBED/await.log" "$TESTBED"/hosts/*/*.log >&2
      exit 2
    fi
    sleep 0.02
  done
}
