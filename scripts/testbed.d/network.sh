# shellcheck shell=bash
# Links home and each login host to the router, and each node to a bridge on its login host.

router=10.77.255.1

make_network() {
  local site
  # A new namespace copies these from the machine. Delayed packets come back by a way that the filter would refuse.
  echo 0 | tee /proc/sys/net/ipv4/conf/{all,default}/rp_filter >/dev/null
  echo 1 >/proc/sys/net/ipv4/ip_forward
  ip link set lo up
  for site in home "${sites[@]}"; do
    link_to_router "$site"
    [[ -z ${nodes[$site]} ]] || link_nodes "$site"
    [[ -z $rate ]] || limit_rate_to "$site"
  done
  [[ -z $delay ]] || delay_packets
  write_firewall | nft -f -
}

# ip_on HOST: runs the ip commands on standard input.
ip_on() { nsenter --net --target "$(holder_of "$1")" ip -batch -; }

link_to_router() {
  ip -batch - <<END
link add ${address[$1]} type veth peer name wan netns $(holder_of "$1")
address add $router peer ${address[$1]} dev ${address[$1]}
link set ${address[$1]} up
END
  ip_on "$1" <<END
address add ${address[$1]} peer $router dev wan
link set wan up
route add default via $router
END
}

# A node has no route out of its subnet, and the router has none into it.
link_nodes() {
  local node
  ip_on "$1" <<END
link add lan up type bridge
address add ${address[$1]}/24 dev lan
END
  for node in ${nodes[$1]}; do
    ip_on "$1" <<<"link add ${address[$node]} up master lan type veth peer name lan netns $(holder_of "$node")"
    ip_on "$node" <<END
address add ${address[$node]}/24 dev lan
link set lan up
END
  done
}

# One class for each sender, so that every ordered pair has the whole rate to itself.
limit_rate_to() {
  local device=${address[$1]} from class=0
  {
    echo "qdisc add dev $device root handle 1: htb"
    for from in home "${sites[@]}"; do
      echo "class add dev $device parent 1: classid 1:$((++class)) htb rate $rate burst 64k cburst 64k quantum 65536"
      echo "filter add dev $device parent 1: protocol ip prio 1 u32 match ip src ${address[$from]} flowid 1:$class"
    done
  } | tc -batch -
}

# Whatever a site sends is routed into the delay line, and takes the usual route when it comes out.
delay_packets() {
  python3 -I "$(dirname "${BASH_SOURCE[0]}")/delay_line.py" delay "${delay%ms}" </dev/null
  ip -batch - <<END
link set delay up txqueuelen 10000
route add default dev delay table 100
rule add priority 1 iif delay table main
rule add priority 2 iif delay unreachable
rule add priority 3 iif lo table main
rule add priority 4 table 100
END
}

# Counting comes last, so a dropped packet is not counted and a delayed one is counted once.
write_firewall() {
  local from to
  cat <<END
add table ip testbed
add set ip testbed cut { type ipv4_addr; }
add set ip testbed blocked { type ipv4_addr . ipv4_addr; }
add chain ip testbed forward { type filter hook forward priority 0; }
add rule ip testbed forward ip saddr @cut drop
add rule ip testbed forward ip daddr @cut drop
add rule ip testbed forward ip saddr . ip daddr @blocked drop
add rule ip testbed forward ip daddr ${address[home]} tcp flags & (syn | ack) == syn drop
add rule ip testbed forward oifname "delay" accept
END
  for from in home "${sites[@]}"; do
    for to in home "${sites[@]}"; do
      [[ $from != "$to" ]] || continue
      echo "add counter ip testbed pair.$from.$to"
      echo "add rule ip testbed forward ip saddr ${address[$from]} ip daddr ${address[$to]} counter name pair.$from.$to"
    done
  done
}
