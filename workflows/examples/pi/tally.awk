$1 * $1 + $2 * $2 <= 1 { hits++ }
END { print hits, NR }
