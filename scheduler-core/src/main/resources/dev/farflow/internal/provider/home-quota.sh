#!/bin/bash
# Finds the room that is left for stores in the home directory. Runs after setup.sh, and changes nothing.
# Given: $stores as the sites file has it, $enough in KiB, and $patience in seconds for each command.
# It prints nothing if the stores lie elsewhere or have enough room. Otherwise it prints lines with tabs between fields:
#   hung COMMAND
#   home KIB LIMITED-BY PATH
#   offer KIB LIMITED-BY PATH NAME     for each folder outside the home directory that could serve as scratch
export LC_ALL=C
PATH=$PATH:/usr/lpp/mmfs/bin

# Runs a command, and leaves its output in $reply. The read has a limit too, since a process that waits for a hung mount
# may outlast SIGKILL. The kill comes well after that limit, or the read would take it for an answer.
# Exit codes are ignored, because `quota` fails when the user is over a limit.
ask() {
  IFS= read -rd '' -t "${patience?}" reply < <(exec timeout -s KILL $((${patience?} + 10)) "$@" </dev/null 2>/dev/null)
  (($? <= 128)) || { hung=$* reply=''; }
  reply=${reply%$'\n'}
}

# The KiB left under the lower of a soft and a hard limit. A limit of 0 means none.
left='function left(used, soft, hard) {
  if (!soft || (hard && hard < soft)) soft = hard
  if (soft) printf "%.0f\n", (used < soft ? soft - used : 0)
}'

# `quota` and `lfs quota` print: NAME USED SOFT HARD GRACE, and the same for files. A long NAME has a line to itself.
# A star follows USED when it is over a limit, and Lustre brackets a figure if a server did not answer.
left_in_table() {
  tr -d '*[]' <<<"$reply" | awk "$left"'
    { i = /^[ \t]*[0-9]+[ \t]/ ? 1 : 2 }
    ($i " " $(i + 1) " " $(i + 2)) ~ /^[0-9]+ [0-9]+ [0-9]+$/ { left($i + 0, $(i + 1) + 0, $(i + 2) + 0) }'
}

# `mmlsquota -Y` names its columns in a header. A user may have a row for each fileset, of which only $1 counts.
left_in_gpfs() {
  awk -F: -v fileset="$1" "$left"'
    function field(name) { return name in column ? $column[name] : "" }
    $3 == "HEADER" { for (i = 1; i <= NF; i++) column[$i] = i; next }
    field("filesetname") == "" || field("filesetname") == fileset {
      left(field("blockUsage") + field("blockInDoubt"), field("blockQuota") + 0, field("blockLimit") + 0)
    }' <<<"$reply"
}

lower_to() {
  local kib
  for kib; do ((kib >= room)) || room=$kib limited_by=quota; done
}

# Sets $room to the KiB that the user may still write in an existing folder, and $limited_by. Fails if df does not tell.
# shellcheck disable=SC2046 # each of these prints numbers, or nothing
measure() {
  local device type mount fileset
  ask df -PkT "$1"
  read -r device type _ _ room _ mount <<<"${reply##*$'\n'}"
  [[ $room =~ ^[0-9]+$ ]] || return
  limited_by=disk
  case $type in
    lustre) ask lfs quota -u "$UID" "$mount" && lower_to $(left_in_table) ;;
    gpfs)
      ask mmlsattr -L "$1" && fileset=$(sed -n 's/^fileset name: *//p' <<<"$reply")
      ask mmlsquota -u "$UID" -Y "${device#/dev/}" && lower_to $(left_in_gpfs "$fileset")
      [[ -z $fileset ]] || { ask mmlsquota -j "$fileset" -Y "${device#/dev/}" && lower_to $(left_in_gpfs "$fileset"); }
      ;;
    # Without -v it leaves out a quota of which nothing is used yet.
    *) ask quota -v -f "$mount" && lower_to $(left_in_table) ;;
  esac
}

# Expands ~ and exported variables as the agents do. Fails for a variable that is not set here, such as a job's own.
expand() {
  local rest=$1 expanded='' value variable='[$]([[:alnum:]_]+|\{[[:alnum:]_]+\})'
  [[ $rest/ != \~/* ]] || rest=.${rest:1}
  while [[ $rest =~ $variable ]]; do
    value=$(printenv "${BASH_REMATCH[1]//[\{\}]/}") && [[ $value ]] || return
    expanded+=${rest%%"${BASH_REMATCH[0]}"*}$value rest=${rest#*"${BASH_REMATCH[0]}"}
  done
  printf %s "$expanded$rest"
}

# Sets $path to where a folder really is, since a link in the home directory often leads to another file system.
locate() { path=$(expand "$1") && ask realpath -m -- "$path" && path=$reply && [[ $path ]]; }

is_in_home() { [[ $path/ == "${home%/}"/* ]]; }

offer() {
  hung=''
  locate "$1" && ! is_in_home && ask find "$path" -maxdepth 0 -type d -writable && [[ $reply ]] && measure "$path" &&
    [[ -z $hung ]] && printf 'offer\t%s\t%s\t%s\t%s\n' "$room" "$limited_by" "$path" "$1"
}

check_home() {
  local existing user name
  home=$(pwd -P)
  locate "${stores?}" && is_in_home || return
  existing=$path
  until [[ -e $existing || $existing == "$home" ]]; do existing=$(dirname "$existing"); done
  measure "$existing" && ((room < ${enough?})) || return
  printf 'home\t%s\t%s\t%s\n' "$room" "$limited_by" "$path"
  user=$(id -un)
  for name in \${SCRATCH,PSCRATCH,SCRATCHDIR,SCRATCH_DIR,VSC_SCRATCH,CINECA_SCRATCH} \~/scratch \
    {/scratch{,/users,/user},/{lustre,gpfs,cluster,global}/scratch}/"$user" \${WORK,WORKDIR} {/work,/lustre}/"$user"; do
    (offer "$name")
  done
}

hung=''
check_home
[[ -z $hung ]] || printf 'hung\t%s\n' "$hung"
