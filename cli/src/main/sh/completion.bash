# shellcheck shell=bash source=/dev/null
source <(farflow completion)
