#!/bin/bash
# The main process of a worker's Pod. It gets the agent from the gateway, and runs it.
# Arguments: the gateway's address and port, the SHA-256 of what it serves, and the script and number of the node.
mkdir -p ~/.cache/farflow && cd ~/.cache/farflow || exit
for pause in 1 2 4 8 16 ''; do
  cat >bundle <"/dev/tcp/$1/$2" && [[ $(sha256sum <bundle) == "$3  -" ]] && break
  [[ $pause ]] || { echo "could not get the agent, with the right digest, from the gateway's Pod at $1:$2" >&2 && exit 1; }
  sleep "$pause"
done
tar -xf bundle --no-same-owner && rm bundle || exit
# This shell stays, since the first process of a Pod has to reap the orphans.
bash "$4" "$5" &
trap 'kill $!' TERM
status=0
while kill -0 $! 2>/dev/null; do wait $! && status=0 || status=$?; done
exit "$status"
