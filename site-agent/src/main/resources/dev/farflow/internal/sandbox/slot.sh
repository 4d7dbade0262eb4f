#!/bin/bash
# Runs one task at a time: reads "SCRIPT HOW" lines and answers each with an exit status. Forking a subshell costs a
# fraction of starting Bash. It first prints the id of the tasks' parent and where orphans are listed. It answers
# "survivors" with the ids of the processes that outlive the last task. When the agent closes its end of standard
# error, because it wants the task stopped or has itself been killed, the task's processes are ended and so is this shell.
# Tasks inherit every name here, hence the prefix.
exec 3>&2 2>/dev/null

# A task's processes are known by their limit on file locks. Linux ignores it, and it survives setsid and env -i.
__farflow_mark=$(((RANDOM + 1) << 32 | $$))
# What outlives a task is adopted by init or a subreaper. An orphan made for the purpose shows which.
__farflow_reaper=$(
  first=$BASHPID
  {
    while read -r _ _ _ parent _ </proc/self/stat && [[ $parent == "$first" ]]; do :; done
    echo "$parent"
  } &
)
__farflow_list=/proc/$__farflow_reaper/task/$__farflow_reaper/children
declare -A __farflow_unrelated=()
__farflow_round=1

__farflow_tree() {
  local pid list children
  for pid; do
    echo "$pid"
    for list in /proc/"$pid"/task/*/children; do
      children=()
      read -ra children <"$list"
      __farflow_tree "${children[@]}"
    done
  done
}

# Puts the task's orphans in __farflow_left, and succeeds if there are any.
__farflow_find_left() {
  local orphans=hidden all pid limits stat ended=''
  __farflow_left=()
  read -r orphans <"$__farflow_list"
  if [[ $orphans == hidden ]]; then all=(/proc/[0-9]*); else read -ra all <<<"$orphans"; fi
  for pid in "${all[@]##*/}"; do
    if [[ ${__farflow_unrelated[$pid]} != "$__farflow_round" && $pid != "$BASHPID" ]]; then
      limits='' stat=''
      read -rd '' limits <"/proc/$pid/limits"
      read -r stat <"/proc/$pid/stat"
      if [[ ! $stat || $stat == *") Z "* ]]; then
        ended=yes
      elif [[ $limits == *" $__farflow_mark "* || $stat =~ \)\ .\ [0-9]+\ "$__farflow_group"\  ]]; then
        __farflow_left+=("$pid")
        continue
      fi
    fi
    __farflow_unrelated[$pid]=$((__farflow_round + 1))
  done
  ((__farflow_round++, ${#__farflow_left[@]})) && return 0
  # One that has just ended may have left orphans of its own.
  [[ $ended ]] && ((${1:-0} < 3)) && __farflow_find_left $((${1:-0} + 1))
}

# Gives the task's processes two seconds to end, and succeeds if they did. The argument is the main process, if any.
__farflow_await() {
  local turn
  for ((turn = 0; turn < 40; turn++)); do
    { [[ $1 ]] && kill -0 "$1"; } || __farflow_find_left || return 0
    command sleep 0.05
  done
  return 1
}

__farflow_signal() {
  local tree
  __farflow_find_left
  mapfile -t tree < <(__farflow_tree ${2:+"$2"} "${__farflow_left[@]}")
  kill "-$1" -- ${2:+"-$2"} "${tree[@]}"
}

__farflow_stop() {
  local job signal
  trap '' TERM
  job=${__farflow_job:-$(jobs -p)}
  for signal in TERM KILL KILL; do
    __farflow_signal "$signal" "$job"
    __farflow_await "$job" && break
  done
  exit
}

# Writes more than a pipe holds. Nothing reads it, so this waits until the agent's end is closed.
__farflow_watch() {
  trap 'kill -TERM 0' EXIT
  printf '%2000000s' '' >&3
}

__farflow_serve() {
  : < <(__farflow_watch)
  exec 3>&-
  set -m
  trap __farflow_stop TERM
  ulimit -S -x "$__farflow_mark"
  echo "$BASHPID $__farflow_list"
  while __farflow_job='' && read -r __farflow_script __farflow_how; do
    if [[ $__farflow_script == survivors ]]; then
      # A process substitution may still be writing an output.
      __farflow_await '' || mapfile -t __farflow_left < <(__farflow_tree "${__farflow_left[@]}")
      echo "${__farflow_left[*]}"
      continue
    fi
    (
      set +m
      [[ $__farflow_how == exec ]] && exec "$BASH" "$__farflow_script"
      # shellcheck source=/dev/null
      source "./$__farflow_script"
    ) </dev/null >/dev/null &
    __farflow_job=$! __farflow_group=$!
    wait "$__farflow_job"
    echo "$?"
  done
  __farflow_stop
}

# Job control gives the server a process group of its own, out of reach of Ctrl-C.
set -m
__farflow_serve &
trap '' INT TERM HUP
wait "$!"
