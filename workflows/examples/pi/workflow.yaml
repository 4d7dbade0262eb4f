# Estimates pi in several series of random darts. The darts are large and the tallies small, so it pays
# to keep each series at one site. Try it with --sites ../three-sites.yaml, under random and strip-metis.
name: pi
params: {darts: 20000}
tasks:
  throw:
    foreach: {series: [1, 2, 3, 4, 5, 6]}
    outputs: [darts/$series.txt]
    estimate: {time: 50ms, size: 360kB}
    run: awk -v n="$darts" -v seed="$series" 'BEGIN { srand(seed); while (n--) print rand(), rand() }' > "$output"
  tally:
    foreach: darts/$series.txt
    inputs: [darts/$series.txt]
    files: [tally.awk]
    outputs: [tallies/$series.txt]
    estimate: {time: 50ms, size: 12B}
    run: awk -f tally.awk "$input" > "$output"
  estimate:
    inputs: [tallies/*.txt]
    outputs: [pi.txt]
    estimate: {time: 10ms, size: 4B}
    run: awk '{ hits += $1; darts += $2 } END { printf "%.1f\n", 4 * hits / darts }' "${inputs[@]}" > "$output"
