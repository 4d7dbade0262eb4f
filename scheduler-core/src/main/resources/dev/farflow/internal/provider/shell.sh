#!/bin/bash
# Enters a failed task's kept folder through the script $farflow_enter, with these arguments. Runs after setup.sh.
# It first prints "PID terminal HOST" or "PID plain HOST". Also given: $farflow_confined, a file that forbids it; and
# for a terminal, $farflow_term and $farflow_size, which holds arguments of stty.
if [[ -e ${farflow_confined?} ]]; then
  echo "farflow: the folder holds files that may not leave this site" >&2
  exit 1
fi
unset BASH_ENV
set -- "$BASH" "${farflow_enter?}" "$@"
if [[ ${farflow_size?} ]] && ! SHELL=$BASH script -qec : /dev/null </dev/null &>/dev/null; then
  echo "farflow: util-linux's script is missing on $HOSTNAME or cannot make a terminal, so there is no prompt" >&2
  farflow_size=
fi
if [[ ! $farflow_size ]]; then
  echo "$$ plain $HOSTNAME"
  exec "$@"
fi

echo "$$ terminal $HOSTNAME"
printf -v farflow_command ' %q' env "SHELL=$SHELL" "$@"
# The input ends only when the user has gone, and killing script then hangs up its terminal. No other child may be left
# to script, which would wait for it and take its exit status.
exec < <({ cat; kill -KILL $$; } <&0 2>/dev/null &)
wait "$!" 2>/dev/null
TERM=${farflow_term?} SHELL=$BASH exec script -qec "stty sane $farflow_size; exec$farflow_command" /dev/null
