# farflow-prepare runs the workflows in this folder, to learn which classes a run loads.
params: {greeting: hello}
tasks:
  greet:
    foreach: {n: [1, 2]}
    inputs: [words.txt]
    outputs: [greetings/$n.txt]
    estimate: {time: 10ms, size: 1kB}
    run: echo "$greeting" | cat - "$input" > "$output"
  count:
    foreach: greetings/$n.txt
    inputs: [greetings/$n.txt]
    outputs: [counts/$n.txt]
    run: wc -w < "$input" > "$output"
  merge:
    inputs: [counts/*.txt]
    outputs: [all.txt]
    run: cat "${inputs[@]}" > "$output"
