#!/bin/bash
# Runs a detached run's coordinator, and runs it again whenever it dies, for as long as the file $1 exists.
# The other arguments are its command, which exits with 0 once it has nothing more to do.
run=$1
shift
short_lives=0
while [[ -e $run ]]; do
  began=$SECONDS
  "$@" && exit
  echo "the coordinator ended with exit code $?"
  ((SECONDS - began < 60)) || short_lives=0
  # Something on this host does not want it, such as a limit on memory.
  ((++short_lives < 20)) || exec "$@" --give-up
  sleep 1
done
