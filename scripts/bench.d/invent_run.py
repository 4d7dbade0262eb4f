"""Adds a made-up run to a journal: ten stages of tasks, each of which reads two files of the stage before.

usage: invent_run.py JOURNAL TASKS
"""
import collections
import heapq
import itertools
import random
import sqlite3
import sys

SITES, NODES_A_SITE, SLOTS, STAGES = "abcd", 4, 8, 10
BYTES_A_MILLISECOND = 12_500

journal = sqlite3.connect(sys.argv[1])
width = int(sys.argv[2]) // STAGES
run, began = journal.execute("SELECT max(id) + 1, max(ended) FROM runs").fetchone()
ids = itertools.count(journal.execute("SELECT max(id) + 1 FROM executions").fetchone()[0])
dice = random.Random(1)
nodes = [(site, f"{site}-{n + 1}") for site in SITES for n in range(NODES_A_SITE)]
free = [[began] * SLOTS for _ in nodes]
crossed = collections.Counter()


def insert(table, *row):
    journal.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def arrival(file, node):
    path, size, source, made = file
    if source == node:
        return made
    crossed[nodes[source][0], nodes[node][0]] += size
    end = made + 20 + size // BYTES_A_MILLISECOND
    insert("transfers", run, next(ids), "fetch", path, size, source, node, made, end, "verified")
    return end


tasks, before = [], []
for stage in range(STAGES):
    files = []
    for i in range(width):
        node = i * len(nodes) // width
        reads = [before[i], before[(i + dice.randrange(1, width // 16)) % width]] if before else []
        start = max([heapq.heappop(free[node])] + [arrival(file, node) for file in reads])
        end = start + round(dice.lognormvariate(6, 0.5))
        heapq.heappush(free[node], end)
        files.append((f"stage-{stage}/{i}.dat", round(dice.lognormvariate(13, 1)), node, end))
        tasks.append((end, start, f"stage-{stage}", i, reads, files[-1]))
    before = files

for end, start, kind, i, reads, (path, size, node, _) in sorted(tasks):
    execution, seconds = next(ids), (end - start) / 1000
    insert("executions", execution, run, f"{kind}[{i}]", path, 1, kind, 0, "", "", "", "", *nodes[node], end, seconds,
           None, None, None)
    insert("writes", execution, 0, path, "", size, 0)
    for read in reads:
        insert("reads", execution, read[0], "", read[1], 0)
for number, node in enumerate(nodes):
    insert("nodes", run, number, *node, SLOTS)
for link in itertools.permutations(SITES, 2):
    insert("links", run, *link, 1000 * BYTES_A_MILLISECOND, crossed[link], crossed[link])
insert("runs", run, "synthetic", "none", len(tasks), began, max(tasks)[0], "succeeded")
journal.commit()
print(f"{len(tasks)} tasks and", journal.execute("SELECT count(*) FROM transfers WHERE run = ?", [run]).fetchone()[0], "transfers, all made up")
