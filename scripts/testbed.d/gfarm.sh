# shellcheck shell=bash
# Starts a Gfarm file system at a site: gfmd on its login host, with no database, and gfsd on its nodes.

start_gfarm() {
  local folder=$TESTBED/sites/$1/gfarm node
  mkdir "$folder"
  # The gf commands read this file, and the site's hosts share their home folder.
  write_gfarm_conf "$1" "$folder" >"$TESTBED/sites/$1/home/.gfarm2rc"
  printf '%s tester\n' _gfarmfs _gfarmmd >"$folder/usermap"
  {
    write_gfarm_conf "$1" "$folder"
    echo "local_user_map \"$folder/usermap\""
  } >"$folder/gfsd.conf"
  cat "$folder/gfsd.conf" - >"$folder/gfmd.conf" <<END
admin_user tester
metadb_replication disable
END
  on "$1" gfkey -f -p 31536000
  serve "$1" gfmd gfmd -d -L notice -f "$folder/gfmd.conf"
  await "gfmd on $1" on "$1" bash -c '</dev/tcp/localhost/10601'
  for node in ${nodes[$1]}; do
    await "gfmd to accept $node" on "$1" gfhost -c -a "$(uname -m)" -p 10600 -n "$slots" "$node"
    mkdir "$TESTBED/hosts/$node/spool"
    serve "$node" gfsd unshare --mount bash -ec "$(declare -f start_apart); start_apart \"\$@\"" - \
      gfsd -d -L notice -f "$folder/gfsd.conf" -h "$node" -r "$TESTBED/hosts/$node/spool"
  done
  await "Gfarm's nodes at $1" gfarm_is_up "$1"
  on "$1" gfmkdir /farflow
}

# gfsd keeps sockets at fixed names in /tmp, where they would outlast this testbed and mislead another's clients.
# So it gets a /tmp of its own, and clients do without direct_local_access. It would abort as a session's leader.
start_apart() {
  cd "$TESTBED" || exit
  mount -t tmpfs tmp /tmp
  mount --mkdir --no-canonicalize --rbind . "$TESTBED"
  "$@" &
}

gfarm_is_up() { (($(on "$1" gfsched | wc -l) == $(wc -w <<<"${nodes[$1]}"))); }

write_gfarm_conf() {
  cat <<END
metadb_server_host $1
metadb_server_port 10601
auth enable sharedsecret *
shared_key_file "$2/key"
direct_local_access disable
END
}
