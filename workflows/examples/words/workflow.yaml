# Counts the words of each text, then ranks them over all texts.
name: words
params: {top: 5}
tasks:
  count:
    foreach: texts/$text.txt
    inputs: [texts/$text.txt]
    outputs: [counts/$text.txt]
    run: tr -cs 'A-Za-z' '\n' < "$input" | tr 'A-Z' 'a-z' | sort | uniq -c > "$output"
  rank:
    inputs: [counts/*.txt]
    outputs: [top.txt]
    run: |
      awk '{ total[$2] += $1 } END { for (word in total) print total[word], word }' "${inputs[@]}" |
        sort -k1,1nr -k2,2 | sed -n "1,${top}p" > "$output"
