"""Holds block_sched's rows for `linger` to what its blocks noted themselves."""

import csv
import sys

rows = [row for row in csv.DictReader(open(sys.argv[1])) if row["kernel"] == "linger"]
notes = [int(line) for line in open(sys.argv[2])][:-2]
assert [int(row["block"]) for row in rows] == list(range(6)), rows
for row, sm, start, end in zip(rows, notes[0::3], notes[1::3], notes[2::3]):
    assert int(row["sm"]) == sm, (row, sm)
    # The simulator's clock moves on at each thread's reading.
    assert 0 <= int(row["end"]) - int(row["start"]) - (end - start) < 10_000, (row, start, end)
