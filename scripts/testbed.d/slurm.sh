# shellcheck shell=bash
# Starts a Slurm cluster at a site: the controller on its login host, slurmd on its nodes, and munged on each.

start_slurm() {
  local folder=$TESTBED/sites/$1/slurm host
  mkdir -p "$folder"/{etc,state} /run/munge
  write_slurm_conf "$1" "$folder" >"$folder/etc/slurm.conf"
  # Slurm wants a file for each GPU, and takes the GPU's number from the file's name.
  ln -s /dev/null "$folder/gpu0"
  ln -s /dev/zero "$folder/gpu1"
  echo "NodeName=${nodes[$1]##* } Name=gpu File=$folder/gpu[0-1]" >"$folder/etc/gres.conf"
  (umask 077 && head -c 128 /dev/urandom >"$folder/munge.key")
  for host in $(hosts_of "$1"); do
    on "$host" mount --bind "$folder/etc" /etc/slurm
    on "$host" mount -t tmpfs -o mode=755 munge /run/munge
    serve "$host" munged munged --foreground --force --key-file="$folder/munge.key" --seed-file=/run/munge/seed
  done
  for host in $(hosts_of "$1"); do await "munged on $host" on "$host" munge --no-input; done
  serve "$1" slurmctld slurmctld -D
  await "slurmctld on $1" on "$1" bash -c '</dev/tcp/localhost/6817'
  for host in ${nodes[$1]}; do serve "$host" slurmd slurmd -D; done
  await "Slurm's nodes at $1" slurm_is_idle "$1"
}

slurm_is_idle() { [[ $(on "$1" sinfo --noheader --format=%T) == idle ]]; }

write_slurm_conf() {
  local node last=${nodes[$1]##* }
  cat <<END
ClusterName=$1
SlurmctldHost=$1
StateSaveLocation=$2/state
SlurmdSpoolDir=$2/spool-%n
SlurmctldPidFile=$2/slurmctld.pid
SlurmdPidFile=$2/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=5
GresTypes=gpu
NodeName=DEFAULT CPUs=$slots RealMemory=$(awk '/MemTotal/ { print int($2 / 1024) }' /proc/meminfo)
$(for node in ${nodes[$1]%"$last"}; do echo "NodeName=$node"; done)
NodeName=$last Gres=gpu:2
PartitionName=batch Nodes=ALL Default=YES State=UP
PartitionName=short Nodes=ALL MaxTime=2 DefaultTime=1 State=UP
PartitionName=hidden Nodes=ALL Hidden=YES State=UP
PartitionName=gpu Nodes=$last State=UP
END
}
