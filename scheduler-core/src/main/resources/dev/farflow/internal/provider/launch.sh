#!/bin/bash
# Runs the commands under a site's `launch`, from the home directory. Runs after log.sh.
# A job is known by a name, NODE-RANDOM, and has these files in the folder jobs of the run folder $folder:
#   farflow-NAME.sh  the script to submit. Batch systems name the job after it, and refuse a leading digit
#   NAME.log         what it and the user's command print
#   NAME.id          the batch system's id, until it is withdrawn
#   NAME.ended       why it has ended
jobs=$HOME/${folder?}/jobs

# farflow_submit NODE DETACHED COMMAND: prints "job NAME", or "refused" and the cause.
farflow_submit() {
  local name=$1-$RANDOM$RANDOM output status
  local -x node=$1 agent=$jobs/farflow-$name.sh log=$jobs/$name.log ticket=$HOME/$folder/pilot.ticket
  (umask 077 && mkdir -p "$jobs" && rm -f "$jobs"/{,farflow-}"$node"-* && : >"$jobs/$name.id" && farflow_job_script "$jobs/$name" >"$agent" && chmod u+x "$agent") || exit
  if [[ $2 == true ]]; then
    set -m
    (
      trap '' HUP
      (set -e && eval "$3")
      status=$?
      ((status == 0)) || [[ ! -e $jobs/$name.id ]] || echo "its launch command ended with exit code $status" >"$jobs/$name.ended"
    ) </dev/null >>"$log" 2>&1 &
    set +m
  else
    output=$({ set -e && eval "$3"; } </dev/null 2>>"$log")
    status=$?
    if ((status != 0)); then
      echo "refused its submit command ended with exit code $status: $({ echo "$output" && cat "$log"; } | grep . | tail -n 3 | tr '\n' ' ')"
      rm -f "$agent" "$jobs/$name".*
      return 1
    fi
    grep . <<<"$output" | tail -n 1 | grep -oE '[^[:space:]<>]*[0-9][^[:space:]<>]*' | head -n 1 >"$jobs/$name.id"
  fi
  echo "job $name"
}

# A batch system may keep a copy of the script, and start it after it was withdrawn.
farflow_job_script() {
  cat <<END
#!/bin/bash
base=$(printf %q "$1")
[[ -e \$base.id ]] || exit 0
bash $(printf %q "$HOME/$folder/pilot") $node >>"\$base.log" 2>&1 &
trap 'kill \$!' TERM
while kill -0 \$! 2>/dev/null; do wait \$!; done
[[ ! -e \$base.id ]] || echo "its agent has ended" 2>/dev/null >"\$base.ended"
END
}

# farflow_status FIRST LAST COMMAND: prints "NAME pending LINE" or "NAME ended CAUSE" for each job of those nodes.
farflow_status() {
  local listing='' file name id line asked=''
  for file in "$jobs"/*.id; do
    name=${file##*/} name=${name%.id} line=
    if [[ ! -e $file ]] || ((${name%-*} < $1 || ${name%-*} > $2)); then continue; fi
    id=$(<"$file")
    if [[ $3 && $id && ! -e $jobs/$name.ended ]]; then
      [[ $asked ]] || listing=$({ set -eo pipefail && eval "$3"; } </dev/null) || exit
      asked=yes
      # A listing may cut an id such as 12.server short, and may not have a new job at once.
      line=$(awk -v id="${id%%.*}" '{ word = $1; sub(/\..*/, "", word) } word == id { $1 = $1; print; exit }' <<<"$listing")
      if [[ $line ]]; then
        rm -f "$jobs/$name.missed"
      elif [[ -e $jobs/$name.missed ]]; then
        echo "its job $id has left the queue" >"$jobs/$name.ended"
      else
        : >"$jobs/$name.missed"
      fi
    fi
    if [[ -e $jobs/$name.ended ]]; then
      echo "$name ended $(<"$jobs/$name.ended"). $(print_log "$jobs/$name.log" | tail -n 2 | tr '\n' ' ')"
    else
      echo "$name pending $line"
    fi
  done
}

# farflow_cancel NAME COMMAND. Cancelling a job that has just ended fails, which does not matter.
farflow_cancel() {
  local -x job
  job=$(cat "$jobs/$1.id" 2>/dev/null)
  rm -f "$jobs/$1.id"
  [[ ! $job || ! $2 ]] || (eval "$2") </dev/null &>/dev/null || true
}

# farflow_cancel_all FIRST LAST COMMAND
farflow_cancel_all() {
  local file name
  for file in "$jobs"/*.id; do
    name=${file##*/} name=${name%.id}
    [[ ! -e $file ]] || ((${name%-*} < $1 || ${name%-*} > $2)) || farflow_cancel "$name" "$3"
  done
}
