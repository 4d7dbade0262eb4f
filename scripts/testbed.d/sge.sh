# shellcheck shell=bash
# Starts Grid Engine at a site: sge_qmaster on its login host, and sge_execd on its nodes.

sge_defaults=/usr/share/gridengine
# For the sites file, where Farflow sets these variables.
# shellcheck disable=SC2016,SC2034
printf -v sge_commands "submit: '%s', status: qstat, cancel: '%s'" \
  'qsub -terse -S /bin/bash -j y -o "$log" -pe smp "$slots" "$agent"' 'qdel "$job"'

start_sge() {
  local folder=$TESTBED/sites/$1/sge host
  mkdir -p "$folder"/{common,qmaster/job_scripts,execd,tmp}
  echo "$1" >"$folder/common/act_qmaster"
  # sge_qmaster takes only root and the admin_user for an sge_execd, and user 0 is called tester here.
  with_settings admin_user=tester spooling_method=classic spooling_lib=libspoolc qmaster_spool_dir="$folder/qmaster" \
    spooling_params="$folder/common;$folder/qmaster" <"$sge_defaults/default-bootstrap" >"$folder/common/bootstrap"
  with_settings execd_spool_dir="$folder/execd" mailer=/bin/true min_uid=0 min_gid=0 load_report_time=00:00:05 \
    <"$sge_defaults/default-configuration" >"$folder/global"
  # The commands look for their cell here.
  for host in $(hosts_of "$1"); do on "$host" mount --bind "$folder" /var/lib/gridengine/default; done
  make_spool "$1" "$folder" >"$TESTBED/hosts/$1/spool.log"
  SGE_ND=1 serve "$1" sge_qmaster sge_qmaster
  await "sge_qmaster on $1" on "$1" qconf -sh
  configure_sge "$1" "$folder" >"$TESTBED/hosts/$1/qconf.log" 2>&1 || { cat "$TESTBED/hosts/$1/qconf.log" >&2 && exit 2; }
  for host in ${nodes[$1]}; do SGE_ND=1 serve "$host" sge_execd sge_execd; done
  await "Grid Engine's nodes at $1" sge_is_up "$1"
}

# with_settings NAME=VALUE...: changes those lines of the configuration on standard input.
with_settings() {
  local setting edits=()
  for setting; do edits+=(-e "s|^${setting%%=*}\s.*|${setting/=/ }|"); done
  sed "${edits[@]}"
}

make_spool() {
  local run=(on "$1" env SGE_ROOT=/var/lib/gridengine SGE_CELL=default) programs=/usr/lib/gridengine
  "${run[@]}" "$programs/spoolinit" classic libspoolc "$2/common;$2/qmaster" init
  "${run[@]}" "$programs/spooldefaults" configuration "$2/global"
  "${run[@]}" "$programs/spooldefaults" complexes "$sge_defaults/util/resources/centry"
  "${run[@]}" "$programs/spooldefaults" usersets "$sge_defaults/util/resources/usersets"
  "${run[@]}" "$programs/spooldefaults" managers tester
}

# All nodes have the machine's load, which must not close the queue.
configure_sge() {
  local hosts=$1,${nodes[$1]// /,}
  on "$1" qconf -ssconf | with_settings schedule_interval=0:0:1 job_load_adjustments=NONE >"$2/scheduler"
  on "$1" qconf -sq | with_settings qname=all.q hostlist="${nodes[$1]}" slots="$slots" pe_list=smp \
    load_thresholds=NONE tmpdir="$2/tmp" >"$2/queue"
  on "$1" qconf -Msconf "$2/scheduler" && on "$1" qconf -ah "${hosts#*,}" && on "$1" qconf -as "$hosts" &&
    on "$1" qconf -Ap "$sge_defaults/util/resources/pe/smp" && on "$1" qconf -Aq "$2/queue"
}

# A node's line has a load once it has reported, and no state such as `u` after its architecture.
sge_is_up() { (($(on "$1" qstat -f | awk '/^all.q@/ && NF == 5 && $4 != "-NA-"' | wc -l) == $(wc -w <<<"${nodes[$1]}"))); }
