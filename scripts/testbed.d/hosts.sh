# shellcheck shell=bash
# Gives each host its own network, name and scratch folder. The rest of the file system is the machine's.

make_hosts() {
  local site host
  mkdir "$TESTBED/scratch"
  printf '%s: files\n' passwd group shadow hosts services protocols >"$TESTBED/nsswitch.conf"
  mount --bind "$TESTBED/nsswitch.conf" /etc/nsswitch.conf
  for site in home "${sites[@]}"; do
    mkdir -p "$TESTBED/sites/$site/home"
    write_hosts_file "$site" >"$TESTBED/sites/$site/hosts"
    write_passwd "$site" >"$TESTBED/sites/$site/passwd"
  done
  # scripts/farflow may have to build, and should not download everything again.
  ln -s ~/.m2 "$TESTBED/sites/home/home/.m2"
  for host in "${!address[@]}"; do
    mkdir -p "$TESTBED/hosts/$host/scratch"
    setsid --fork unshare --net --mount --uts bash -ec "$(declare -f become_host); become_host \"\$@\"" \
      - "$host" "${site_of[$host]}" </dev/null &>"$TESTBED/hosts/$host/holder.log"
  done
  for host in "${!address[@]}"; do await "the host $host" test -s "$TESTBED/hosts/$host/holder"; done
}

become_host() {
  hostname "$1"
  ip link set lo up
  echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
  mount --bind "$TESTBED/sites/$2/hosts" /etc/hosts
  mount --bind "$TESTBED/sites/$2/passwd" /etc/passwd
  mount --bind "$TESTBED/hosts/$1/scratch" "$TESTBED/scratch"
  echo $$ >"$TESTBED/hosts/$1/holder"
  exec sleep infinity
}

# The names of a site's nodes are known only inside it.
write_hosts_file() {
  local host
  echo "127.0.0.1 localhost"
  for host in home "${sites[@]}" ${nodes[$1]}; do echo "${address[$host]} $host"; done
}

# ssh and Java take the home folder from here, not from $HOME. The first entry for a user id counts.
write_passwd() {
  local id
  for id in "$user_id" 0; do echo "tester:*:$id:$id::$TESTBED/sites/$1/home:$BASH"; done
  cat /etc/passwd
}
