#!/bin/bash
# Becomes a station. Given: $java, $classpath, $ticket, and as its argument a node's number or nothing.
java=${java:-${JAVA_HOME:+$JAVA_HOME/bin/}java}
java=${java/#\~/$HOME}
advice="load Java 17 or later in the site's setup, or name one with java:"
command -v "$java" >/dev/null || { echo "cannot find $java; $advice" >&2 && exit 1; }
# A job that the queue lets in after the run has ended has nothing to do.
[[ -e ${ticket?} ]] || exit 0

# Login hosts have many cores and strict limits. Tasks get the user's own locale back.
options=(-XX:+UseSerialGC -XX:ActiveProcessorCount=4 -Xmx768m -XX:-UsePerfData -XX:CompressedClassSpaceSize=64m
  -XX:ReservedCodeCacheSize=64m "-Dfarflow.userLocale=${LC_ALL:-}")
# A station's work is short and varied, so only its hottest code, the hashing, repays the optimising compiler.
options+=(-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions
  -XX:-C1Profile{Calls,Branches,VirtualCalls,InlinedCalls,Checkcasts}
  -XX:Tier4{InvocationThreshold=300000,MinInvocationThreshold=100000,CompileThreshold=1000000,BackEdgeThreshold=2000000})
read -ra extra <<<"${FARFLOW_JAVA_OPTS:-}"
LC_ALL=C.UTF-8 exec "$java" "${options[@]}" "${extra[@]}" -cp "${classpath?}" dev.farflow.internal.station.StationMain "$ticket" "$@"
