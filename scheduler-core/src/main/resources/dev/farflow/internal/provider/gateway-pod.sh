#!/bin/bash
# The main process of the Pod in which a gateway is started. It ends soon after the gateway has, as at the end of its
# lease, or if none comes. Kubernetes then removes the Pod's Job, and with it all else of the run.
trap exit TERM
deadline=900
while ((SECONDS < deadline)); do
  for address in ~/.cache/farflow/runs/*/address; do
    read -r _ pid _ 2>/dev/null <"$address" && [[ -e /proc/$pid/exe ]] && deadline=$((SECONDS + 15))
  done
  sleep 1 &
  wait $!
done
