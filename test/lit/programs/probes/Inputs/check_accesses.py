"""Holds dmat's records for `triangle` to the addresses that each of its threads touches."""

import csv
import sys

rows = [row for row in csv.DictReader(open(sys.argv[1])) if row["kernel"] == "triangle"]
source, target = [int(line) for line in open(sys.argv[2])][-2:]
for thread in range(64):
    own = [row for row in rows if int(row["thread"]) == thread]
    expected = [(source + 256 * trip, "0") for trip in range(thread)] + [(target + 4 * thread, "1")]
    assert [(int(row["address"]), row["writes"]) for row in own] == expected, (thread, own)
    times = [int(row["time"]) for row in own]
    assert times == sorted(times), times
assert {(row["block"], row["size"]) for row in rows} == {("0", "4")}
