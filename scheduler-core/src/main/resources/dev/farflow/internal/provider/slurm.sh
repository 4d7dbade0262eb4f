#!/bin/bash
# Slurm's commands for the jobs named $name. The arguments of each function are further options.

# These are the user's settings for their own listings, which would hide jobs or ask questions.
unset "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}" SBATCH_WAIT SBATCH_ARRAY_INX
command -v sbatch >/dev/null || { echo "cannot find sbatch; load Slurm in the site's setup" >&2 && exit 1; }

# Of Slurm's commands, only sbatch reads the second variable.
farflow_slurm() (
  [[ ${SLURM_CLUSTERS:-} || ! ${SBATCH_CLUSTERS:-} ]] || export SLURM_CLUSTERS=$SBATCH_CLUSTERS
  SLURM_TIME_FORMAT=%s "$@"
)

# Prints "job|ID|STATE|START|LEFT|REASON|SCRIPT" for each job that Slurm still remembers, in hidden partitions too.
farflow_jobs() {
  farflow_slurm squeue --noheader --all --states=all --user="$(id -un)" --name="${name?}" --format='job|%i|%T|%S|%L|%r|%o' "$@"
}

farflow_cancel() { farflow_slurm scancel --quiet --user="$(id -un)" --name="${name?}" "$@"; }

# Prints "partition|NAME|CPUS|MEGABYTES|DEFAULT TIME|MOST TIME|STATE" for each kind of node.
# A star marks the default partition.
farflow_partitions() { farflow_slurm sinfo --noheader --all --exact --format='partition|%P|%c|%m|%L|%l|%t' "$@"; }
