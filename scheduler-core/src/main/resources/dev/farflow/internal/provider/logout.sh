#!/bin/bash
# Where systemd has KillUserProcesses=yes, it ends all that a login has started when that login ends. A scope of the
# user's own outlasts the login, but is ended after the user's last one unless the user lingers.

# As logind decides it.
ends_at_logout() {
  local user all only excluded
  [[ ${XDG_SESSION_ID:-} ]] || return
  user=\"$(id -un)\"
  { read -r all && read -r only && read -r excluded; } < <(timeout 10 busctl get-property org.freedesktop.login1 \
    /org/freedesktop/login1 org.freedesktop.login1.Manager KillUserProcesses KillOnlyUsers KillExcludeUsers 2>/dev/null) || return
  [[ $excluded != *"$user"* && $excluded$user != 'as 0"root"' ]] || return
  [[ $only == *"$user"* || ($only == 'as 0' && $all == 'b true') ]]
}

lingers() { [[ $(loginctl show-user "$UID" --property=Linger 2>/dev/null) == Linger=yes ]]; }
