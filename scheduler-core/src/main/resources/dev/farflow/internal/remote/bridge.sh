#!/bin/bash
# Joins standard input and output to a gateway's $port on $host, which needs no forwarding of sshd.
# Exit code 3 says that the gateway is gone for good.
if [[ ${host?} == "$HOSTNAME" ]]; then
  exec 3<>"/dev/tcp/127.0.0.1/${port?}" || exit 3
else
  exec 3<>"/dev/tcp/$host/$port" || exit
fi
{
  cat
  kill "$$"
} <&0 >&3 2>/dev/null &
exec cat <&3
