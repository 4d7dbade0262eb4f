#!/bin/bash
# Enters the kept folder of a failed task, and runs its arguments there or else a shell.
# Given: $__farflow_kept; $__farflow_former, where the task had its folder; $__farflow_slow if its inputs are large; the
# words that start Bash in its container, in __farflow_bash; and those that mount its inputs, in __farflow_mounting.
# shellcheck disable=SC2154

# Copies what KeptInputs has set aside in the folder $1, with the options $2, so that an edit cannot reach the original.
__farflow_copy() {
  [[ -d $1 ]] || return 0
  [[ ! $__farflow_slow && $1 == replicas ]] || echo "farflow: copying its inputs, so that they can be edited safely" >&2
  { cp "$2" --remove-destination "$1/." work/ && rm -rf "$1"; } || echo "farflow: some of its inputs are missing or incomplete" >&2
}

if [[ ! $0 -ef $__farflow_kept/enter ]]; then
  echo "farflow: this folder was kept as $__farflow_kept, and works only there; run the task again to get a new one" >&2
  exit 1
fi
builtin cd "$__farflow_kept" || exit
{
  flock 9 2>/dev/null
  __farflow_copy replicas -RPp
  __farflow_copy links -RLp
  if [[ -d mounts ]] && "${__farflow_mounting[@]}" true 2>/dev/null; then
    __farflow_bash=("${__farflow_mounting[@]}" "${__farflow_bash[@]}")
  else
    __farflow_copy mounts -RLp
  fi
} 9>>lock </dev/null

# The command, and what it wrote, may name the folder by its former path.
mkdir -p "${__farflow_former%/*}" && ln -sfn "$__farflow_kept/work" "$__farflow_former"

if (($# == 0)) && [[ -t 0 ]]; then
  exec "${__farflow_bash[@]}" --rcfile "$__farflow_kept/session" -i
fi
exec "${__farflow_bash[@]}" "$__farflow_kept/session" "$@"
