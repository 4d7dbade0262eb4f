#!/bin/bash
# Runs a failed task's command again in its kept folder. Given: $__farflow_kept and $__farflow_start_in.
# shellcheck source=/dev/null disable=SC2154
set -euo pipefail
builtin cd "$__farflow_start_in"
source "$__farflow_kept/variables"
# An attempt starts without its outputs. With a closing slash, rm would empty what a link points to.
rm -rf -- "${outputs[@]%/}"
eval -- "$(<"$__farflow_kept/command")" </dev/null
