#!/bin/bash
# Replaces itself with the Java process of a gateway or node, or of a coordinator's relay.
# Given: $java, $shipped_java, $no_java, $classpath, $main, $heap in megabytes, $ticket,
# and as its argument a node's number or nothing.

# A job that the queue lets in after the run has ended has nothing to do.
[[ -e ${ticket?} ]] || exit 0

# This option starts no JVM.
fits() { [[ $("$1" -fullversion 2>&1) =~ version\ \"([0-9]+) ]] && ((BASH_REMATCH[1] >= 17)); }

java=${java/#\~/$HOME}
if [[ $java ]]; then
  command -v "$java" >/dev/null || { echo "cannot find $java; correct java: in the sites file, or load it in the setup" >&2 && exit 1; }
else
  for java in ${JAVA_HOME:+"$JAVA_HOME/bin/java"} java "$PWD/${shipped_java?}/bin/java" ''; do
    [[ $java ]] || { echo "${no_java?}" >&2 && exit 1; }
    fits "$java" && break
  done
fi

# Login hosts have many cores and strict limits. Tasks get the user's own locale back.
options=(-XX:ActiveProcessorCount=4 "-Xmx${heap?}m" -XX:-UsePerfData -XX:CompressedClassSpaceSize=64m
  -XX:ReservedCodeCacheSize=64m "-Dfarflow.userLocale=${LC_ALL:-}" "-Dfarflow.setupSeconds=$SECONDS")
[[ ${FARFLOW_JAVA_OPTS:-} =~ \+Use[[:alnum:]]+GC ]] || options+=(-XX:+UseSerialGC)
# A crash report lists the environment, so it belongs in the ticket's private folder.
options+=("-XX:ErrorFile=${ticket%/*}/crash-%p.log")
# An agent's work is short and varied, so only its hottest code, the hashing, is worth optimising.
options+=(-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions
  -XX:-C1Profile{Calls,Branches,VirtualCalls,InlinedCalls,Checkcasts}
  -XX:Tier4{InvocationThreshold=300000,MinInvocationThreshold=100000,CompileThreshold=1000000,BackEdgeThreshold=2000000})
read -ra extra <<<"${FARFLOW_JAVA_OPTS:-}"

# Java's option variables are meant for the user's programs. Ours takes only their properties and memory limits, since
# a collector or an agent can keep it from starting. Tasks get each FARFLOW_USER_NAME back as NAME.
word='([^[:space:]"'\'']|"[^"]*"|'\''[^'\'']*'\'')+'
for name in JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS BASH_ENV; do
  rest=${!name:-}
  [[ $rest ]] || continue
  export "FARFLOW_USER_$name=$rest"
  kept=
  while [[ $rest =~ $word ]]; do
    option=${BASH_REMATCH[0]} rest=${rest#*"$option"}
    [[ $option =~ ^[\"\']?-(D|Xmx|Xss|XX:MaxRAM|XX:[A-Za-z]+[Ss]paceSize) ]] && kept+=" $option"
  done
  if [[ $kept ]]; then export "$name=${kept# }"; else unset "$name"; fi
done
LC_ALL=C.UTF-8 exec "$java" "${options[@]}" "${extra[@]}" -cp "${classpath?}" "${main?}" "$ticket" "$@"
