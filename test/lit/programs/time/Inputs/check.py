"""Holds the profiles of the tests beside this folder to what their kernels were built to do."""

import json
import sys
from pathlib import Path

PLACE, BOUNDS = ("file", "line", "column"), ("least", "most")
failures = []


def near(what, value, expected, tolerance=0):
    print(f"{what}: {value:.6g}, expected {expected:.6g}")
    if abs(value - expected) > tolerance:
        failures.append(what)


def counts(kernels):
    expected = {"shaped": (3, 72), "parted": (1, 6), "sampled": (1, 40000), "afterReset": (1, 5)}
    for name, (launches, warps) in expected.items():
        near(f"launches of {name}", kernels[name]["timeline"]["launches"], launches)
        near(f"warps of {name}", kernels[name]["timeline"]["warps"], warps)
    if profile["simulated"]:
        assert all(kernel["timeline"]["time_ns"] == 0 for kernel in kernels.values())
        return
    for launch in kernels["shaped"]["timeline"]["first"]:
        assert [span[:2] for span in launch["warp_spans"]] == [
            [block, warp] for block in range(12) for warp in range(2)
        ]
    blocks = [span[0] for span in kernels["sampled"]["timeline"]["first"][0]["warp_spans"]]
    assert blocks == [*range(8192), *range(40000 - 16384, 40000)]


def launches(kernels, events, trace):
    spanned = kernels["spanned"]["timeline"]["first"]
    _, own, *event_times = map(int, Path(events).read_text().split())
    for launch, time in zip(spanned[1:], event_times):
        near("a span against its events less their own time", launch["time_ns"], time - own,
             0.03 * (time - own))
        # Events read 3.05 us more than even a kernel with no hooks does on its own clock.
        if time > 115_000:
            near("a span against its events", launch["time_ns"], time, 0.03 * time)
    assert kernels["spanned"]["timeline"]["slowest"][0]["number"] == 6

    long, short = sorted(kernels["concurrent"]["timeline"]["first"], key=lambda each: each["grid"])
    near("the first stream's launch", long["time_ns"], 3e6, 2e4)
    near("the second stream's launch", short["time_ns"], 1e6, 2e4)
    assert short["start_ns"] < long["start_ns"] + long["time_ns"]

    replayed = kernels["replayed"]["timeline"]["first"]
    assert [len(launch["warp_spans"]) for launch in replayed] == [1200] * 5
    for number, launch in enumerate(replayed, 1):
        near(f"replay {number}", launch["time_ns"], 20_000 * number, 8000)
    near("brief replays", kernels["brief"]["timeline"]["launches"], 30_000)
    near("brief replays kept", len(kernels["brief"]["timeline"]["first"]), 1000)

    straggling = kernels["straggling"]["timeline"]
    near("the straggler's tail", straggling["tail_ns"], 1.8e6, 2e5)
    near("sampled warps", sum(each["count"] for each in straggling["warp_durations"]), 8e5, 1.6e4)

    slices = [each for each in json.loads(Path(trace).read_text())["traceEvents"] if "ts" in each]
    calls = [each["ts"] for each in slices if each["name"] == "launch concurrent"]
    starts = [each["ts"] for each in slices if each["name"] == "concurrent"]
    near("microseconds from a call to its first warp", min(starts) - min(calls), 500, 500)
    blocks = [each["args"].get("block") for each in slices if each["name"] == "concurrent"]
    assert sorted(each for each in blocks if type(each) is int) == sorted([*range(4), *range(8)])


def shares(kernels, folded):
    stacks = [line.rsplit(" ", 1) for line in Path(folded).read_text().splitlines()]

    def cycles(*parts):
        return sum(int(amount) for path, amount in stacks if all(part in path for part in parts))

    for caller in ["alone", "everywhere", "replayed"]:
        root = f"main;{caller};"
        for frame, share in {";tenth": 10, ";chain<300>": 30, ";looped;loop": 60}.items():
            near(f"{frame} under {caller}", 100 * cycles(root, frame) / cycles(root), share, 5)
    root = "main;unlooped;"
    for frame, share in {";tenth": 25, ";chain<300>": 75, ";looped;loop": 0}.items():
        near(f"{frame} under unlooped", 100 * cycles(root, frame) / cycles(root), share, 5)
    frames = kernels["shares"]["frames"]
    assert [each["cycles"] for each in frames if each["function"] == "tiny"] == [None]

    for frame, share in {"descend": 50, "barrier": 25, "spinCycles": 25}.items():
        near(f"mixed's {frame}", 100 * cycles(f";mixed;{frame}") / cycles(";mixed"), share, 5)


def consistent(kernels):
    checked = 0
    for name, kernel in kernels.items():
        frames = [frame for frame in kernel["frames"] if frame["kind"] == "loop"]
        for loop in (loop for loop in kernel["loops"] if loop["exact"]):
            what = f"the loop of {name} at line {loop['line']}"
            own = [frame for frame in frames if all(frame[key] == loop[key] for key in PLACE)]
            buckets = [bucket for frame in own for bucket in frame["histogram"]]
            least, most = (sum(each[end] * each["count"] for each in buckets) for end in BOUNDS)
            near(f"entries of {what}", sum(frame["entries"] for frame in own), loop["entries"])
            near(f"histogram of {what}", sum(each["count"] for each in buckets), loop["entries"])
            near(f"trips of {what}", (least + most) / 2, loop["trips"], (most - least) / 2)
            checked += 1
    assert checked > 5


def regions(kernels):
    helper, late, wait = kernels["phases"]["regions"][2:]
    near("helper's total", helper["cycles"], 4 * 450_000, 20_000)
    near("helper's shortest", helper["histogram"][0]["least"], 10_000, 500)
    near("helper's longest", helper["histogram"][-1]["most"], 90_000, 9000)
    near("late's longest", late["histogram"][-1]["most"], 50_000, 1000)
    near("the wait for late", wait["cycles"], 2 * 50_000, 8000)


profile = json.loads(Path(sys.argv[2]).read_text())
by_name = {each["name"].split("(")[0]: each for each in profile["kernels"]}
globals()[sys.argv[1]](by_name, *sys.argv[3:])
if failures or not profile["complete"]:
    sys.exit(f"wrong: {failures} {profile['notes']}")
