#!/bin/bash
# Starts a gateway or node in $folder, with the ticket on standard input, unless one with the same $token is there.
# Prints "found" or "started", and then "HOST PID PORT ADDRESS...". Runs after find-agent.sh, log.sh and logout.sh.
# Also given: $farflow_epoch, $launcher, $kept_log, $life, $cancel to end its jobs, $replace to start anew in any case,
# and $node if it is no gateway.
if [[ ${port?} && ! ${replace?} && $(<"${folder?}/token") == "${token?}" ]] && is_alive; then
  cat >/dev/null
  echo "found $(<"$folder/address")"
  exit
elif is_here; then
  # The process reads this as it exits, and tells its coordinator who has taken over.
  echo "${farflow_epoch?}" >"$folder/epoch"
  kill "${pid?}"
  for _ in {1..300}; do
    is_here || break
    sleep 0.1
  done
fi

scope=()
if ends_at_logout; then
  # No login to a node stays open, as one to the gateway does.
  if [[ ${node?} ]] && ! lingers; then
    echo "systemd there would end its agent at logout (KillUserProcesses); run 'loginctl enable-linger' on $HOSTNAME" >&2
    exit 1
  fi
  systemd-run --user --scope --quiet true </dev/null &>/dev/null && scope=(systemd-run --user --scope --quiet)
fi

# A gateway that was killed has left its jobs, of which only its folder may know.
# shellcheck source=/dev/null
[[ ! -e $folder/environment ]] || (source "$folder/environment"; cd && eval "${cancel?}") </dev/null &>/dev/null
rm -rf "$folder" "${kept_log?}"
find "${kept_log%/*}" -type f -mtime +7 -delete 2>/dev/null
(
  umask 077
  mkdir -p "$folder" && cat >"$folder/ticket" && echo "$token" >"$folder/token" && : >"$folder/log" &&
    echo "$farflow_epoch" >"$folder/epoch" && echo "${launcher?}" >"$folder/launcher" && echo "${life?}" >"$folder/life"
) || exit
# Job control gives the agent its own process group, so that it outlives this connection.
set -m
nohup "${scope[@]}" bash --norc "$PWD/$folder/launcher" ${node:+"$node"} </dev/null >>"$folder/log" 2>&1 &
set +m
echo "$HOSTNAME $!" >"$folder/process"
until [[ -s $folder/address ]]; do
  if ((SECONDS > 600)); then
    kill "$!"
    echo "its setup and Java did not start in ten minutes" >&2
    print_log "$folder/log" >&2
    exit 1
  elif ! kill -0 "$!" 2>/dev/null; then
    farflow_exit_if_superseded
    if grep -q UnsupportedClassVersionError "$folder/log"; then
      echo "the Java that java: names is too old; name one of version 17 or later, or leave that out"
    else
      wait "$!"
      status=$?
      print_log "$folder/log" | grep . || echo "its setup or Java ended with exit code $status, and printed nothing"
    fi >&2
    grep -qsxF "$farflow_epoch" "$folder/epoch" && rm -rf "$folder"
    exit 1
  fi
  sleep 0.05
done
echo "started $(<"$folder/address")"
