#!/bin/bash
# Runs the site's setup, given in $setup, from the home directory.
set -e
cd
# Most clusters define `module` only for login shells.
# shellcheck source=/dev/null
if [[ ${setup?} == *module* ]] && ! type module >/dev/null 2>&1; then source /etc/profile >&2 || true; fi
trap 'echo "the setup stopped with exit code $?" >&2' EXIT
# Not eval, whose messages would count lines from the top of this script.
# shellcheck source=/dev/null
source <(printf '%s\n' "$setup") >&2 </dev/null
trap - EXIT
set +eu
cd || exit
