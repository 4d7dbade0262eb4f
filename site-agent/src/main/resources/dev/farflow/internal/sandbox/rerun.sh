#!/bin/bash
# Runs a failed task's command again in its kept folder. Given: $__farflow_kept and $__farflow_start_in.
# shellcheck source=/dev/null disable=SC2154
set -euo pipefail
builtin cd "$__farflow_start_in"
source "$__farflow_kept/variables"
# An attempt starts without its outputs. A closing slash would have rm empty what a link points to. An image may lack rm.
if type rm &>/dev/null; then rm -rf -- "${outputs[@]%/}"; fi
eval -- "$(<"$__farflow_kept/command")" </dev/null
