"""Joins the samples' counts into one table."""
columns = [dict(line.split()[::-1] for line in open(path)) for path in snakemake.input.counts]
with open(snakemake.output.table, "w") as table:
    print("kmer", *snakemake.config["samples"], sep="\t", file=table)
    for kmer in sorted(set().union(*columns)):
        print(kmer, *(column.get(kmer, 0) for column in columns), sep="\t", file=table)
