#!/bin/bash
# Gives a Bash the environment of a failed task. As a script, it then runs its arguments. Given: $__farflow_kept.
# shellcheck source=/dev/null
source "${__farflow_kept?}/environment"
export FARFLOW_COMMAND=$__farflow_kept/command
rerun() { BASH_ENV='' "$BASH" "${FARFLOW_COMMAND%/*}/rerun"; }
export -f rerun

# A task's variables are not exported, but a program that the user names has no other way to see them.
[[ $- == *i* || ${1:-} == rerun ]] || set -a
source "$__farflow_kept/variables"
set +a
if [[ $- == *i* ]]; then
  # This shell has not read the user's settings, and would cut their own history short.
  HISTFILE=$__farflow_kept/history
  # Apptainer sets one that would replace the prompt.
  unset PROMPT_COMMAND
  PS1='(failed task) \W\$ '
  echo "This is the task's folder. Type rerun to remove its outputs and run its command, which is in \$FARFLOW_COMMAND."
else
  "${@:-$BASH}"
fi
