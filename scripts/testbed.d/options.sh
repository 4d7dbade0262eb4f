# shellcheck shell=bash
# Turns the command line into a layout, which the other scripts read.

usage='usage: scripts/testbed [--sites a,b,c,d] [--slots N] [--rate 100mbit] [--delay 25ms]
                       [--nodes SITE=N] [--slurm SITE] [--sge SITE] [--kubernetes SITE]
                       [--gfarm SITE] [--hdfs SITE] [--s3 SITE] -- COMMAND...'

sites=(a b c d) slots=1 rate='' delay='' hadoop_classpath='' command=()
slurm_sites=() sge_sites=() kubernetes_sites=() gfarm_sites=() hdfs_sites=() s3_sites=()
declare -A node_count=() storage=() scheduler=()

refuse() {
  echo "testbed: $1" >&2
  exit 2
}

# expect OPTION VALUE PATTERN EXAMPLE
expect() { [[ $2 =~ ^$3$ ]] || refuse "$1 takes a value like $4, not '$2'"; }

# give_storage SITE URI
give_storage() {
  [[ ! -v storage[$1] ]] || refuse "site '$1' can have only one of --gfarm, --hdfs and --s3"
  storage[$1]=$2
}

# give_scheduler SITE NAME
give_scheduler() {
  [[ ! -v scheduler[$1] ]] || refuse "site '$1' can have only one of --slurm, --sge and --kubernetes"
  scheduler[$1]=$2
}

read_options() {
  local name='[a-z][a-z0-9]{0,30}' site
  while (($#)) && [[ $1 != -- ]]; do
    case $1 in
      --sites) expect "$1" "${2:-}" "$name(,$name){0,63}" a,b,c && IFS=, read -ra sites <<<"$2" ;;
      --slots) expect "$1" "${2:-}" '[1-9][0-9]{0,3}' 2 && slots=$2 ;;
      --rate) expect "$1" "${2:-}" '[1-9][0-9]{0,5}[kmg]bit' 100mbit && rate=$2 ;;
      --delay) expect "$1" "${2:-}" '[1-9][0-9]{0,3}ms' 25ms && delay=$2 ;;
      --nodes) expect "$1" "${2:-}" "$name=[1-9][0-9]?" a=2 && node_count[${2%=*}]=${2#*=} ;;
      --slurm) expect "$1" "${2:-}" "$name" a && slurm_sites+=("$2") && give_scheduler "$2" slurm ;;
      --sge) expect "$1" "${2:-}" "$name" a && sge_sites+=("$2") && give_scheduler "$2" sge ;;
      --kubernetes) expect "$1" "${2:-}" "$name" a && kubernetes_sites+=("$2") && give_scheduler "$2" kubernetes ;;
      --gfarm) expect "$1" "${2:-}" "$name" a && gfarm_sites+=("$2") && give_storage "$2" gfarm:///farflow ;;
      --hdfs) expect "$1" "${2:-}" "$name" a && hdfs_sites+=("$2") && give_storage "$2" hdfs:///farflow ;;
      --s3) expect "$1" "${2:-}" "$name" a && s3_sites+=("$2") && give_storage "$2" "s3://bucket-$2/farflow" ;;
      --help) echo "$usage" && exit ;;
      *) refuse "unknown option '$1'"$'\n'"$usage" ;;
    esac
    shift 2
  done
  command=("${@:2}")
  ((${#command[@]})) || refuse "no command after --"$'\n'"$usage"
  for site in "${!scheduler[@]}" "${gfarm_sites[@]}" "${hdfs_sites[@]}"; do : "${node_count[$site]:=2}"; done
  for site in "${!node_count[@]}" "${s3_sites[@]}"; do
    [[ " ${sites[*]} " == *" $site "* ]] || refuse "there is no site '$site'; add it to --sites"
  done
  name_hosts
  check_programs
  [[ -z ${hdfs_sites[*]} ]] || find_hadoop
}

# Home and the login hosts bear their sites' names. Each site has a subnet, in which the login host comes first.
name_hosts() {
  declare -gA address=() site_of=() nodes=()
  local site host subnet=0 n
  for site in home "${sites[@]}"; do
    nodes[$site]=''
    for ((n = 0; n <= ${node_count[$site]:-0}; n++)); do
      host=$site${n#0}
      [[ ! -v address[$host] ]] || refuse "two hosts would be named '$host'; rename a site"
      address[$host]=10.77.$subnet.$((n + 1))
      site_of[$host]=$site
      ((n == 0)) || nodes[$site]+=${nodes[$site]:+ }$host
    done
    ((++subnet))
  done
}

check_programs() {
  local program
  for program in ip nft sshd ssh ${delay:+python3} ${slurm_sites:+munged slurmctld slurmd} ${gfarm_sites:+gfmd gfsd gfhost} \
    ${hdfs_sites:+curl "${JAVA_HOME:+$JAVA_HOME/bin/}java"} ${s3_sites:+curl} ${sge_sites:+sge_qmaster sge_execd qconf} \
    ${kubernetes_sites:+curl openssl python3 etcd kube-apiserver kube-controller-manager kube-scheduler kubectl}; do
    PATH=$PATH:/usr/sbin command -v "$program" >/dev/null || refuse "cannot find $program; run scripts/setup --servers"
  done
  [[ -z ${s3_sites[*]} ]] || command -v minio >/dev/null || refuse "cannot find minio; conda-forge has it as minio-server"
  ((EUID == 0)) || unshare --map-root-user --net true || refuse "this system allows no user namespaces; use sudo"
  [[ $EUID == 0 || -z ${scheduler[*]}${gfarm_sites[*]} ]] || refuse "Slurm, Grid Engine, Kubernetes and Gfarm need root; use sudo"
  [[ -z $delay || -w /dev/net/tun ]] || refuse "--delay needs to open /dev/net/tun; use sudo"
}

# Takes the jars that building the tests has downloaded: Hadoop's in the pom's version, and the newest of its loggers.
find_hadoop() {
  local repository=${MAVEN_REPOSITORY:-~/.m2/repository} version artifact jar
  version=$(sed -n 's|.*<hadoop.version>\(.*\)</.*|\1|p' "$(dirname "${BASH_SOURCE[0]}")/../../pom.xml")
  for artifact in org/apache/hadoop/hadoop-client-{api,runtime,minicluster}/"$version" \
    org/slf4j/slf4j-api commons-logging/commons-logging; do
    jar=$(newest_jar "$repository/$artifact") ||
      refuse "cannot find $artifact in $repository; run mvn -DskipTests package, or set MAVEN_REPOSITORY"
    hadoop_classpath+=${hadoop_classpath:+:}$jar
  done
  # The servers run without this one too, but keep no log.
  if jar=$(newest_jar "$repository/org/slf4j/slf4j-simple"); then hadoop_classpath+=:$jar; fi
}

newest_jar() { find "$1" -name '*[0-9].jar' 2>/dev/null | sort --version-sort | tail -n 1 | grep .; }

write_layout() {
  # shellcheck disable=SC2034 # read through the layout
  local site_path=$TESTBED/bin:$PATH:/usr/sbin site_java=${JAVA_HOME:-} user_id=$EUID
  declare -p sites slots rate delay slurm_sites sge_sites kubernetes_sites gfarm_sites hdfs_sites s3_sites \
    scheduler storage address site_of nodes site_path site_java hadoop_classpath user_id
}
