"""Measures reports at scale, on a generated profile:  python3 bench/reports.py [gpuinst]

It prints each command's time for 100 and 1,000 kernels of 100 lines each, the slowest step of a
tour of their page, and the memory that merging takes for 10 and for 1,000 ranks.
"""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LINES = 100


def line(path: Path, number: int, function: str, rng: random.Random) -> dict[str, object]:
    """As gpuinst writes one. Half of them load, and a fifth of those waste sectors."""
    warps = rng.randrange(1, 10**7)
    result: dict[str, object] = {
        "file": str(path), "line": number, "function": function,
        "text_crc32": rng.getrandbits(32), "inlined_at": [],
        "warp_executions": warps, "thread_executions": 32 * warps,
        "warp_instructions": 4 * warps, "thread_instructions": 128 * warps,
        "integer_operations": 64 * warps, "active_lane_share": 1.0,
        "global_load_requests": 0, "global_load_sectors": 0, "global_store_requests": 0,
        "global_store_sectors": 0, "shared_wavefronts": 0,
    }
    if number % 4 == 0:
        result["inlined_at"] = [{"file": str(path), "line": number - 1, "function": function,
                                 "text_crc32": rng.getrandbits(32)}]
    if rng.random() < 0.5:
        stride = rng.randrange(2, 9) if rng.random() < 0.2 else 1
        result.update(global_load_bytes=128 * warps, global_load_requests=warps,
                      global_load_sectors=4 * stride * warps, global_load_ideal_sectors=4 * warps)
        if stride > 1:
            step = {"axis": 0, "divisor": 1, "modulus": 1024, "bytes": 4 * stride, "sampled": False}
            result["patterns"] = [{"access": "load", "shared": False, "indirect": False, "width": 4,
                                   "offset": 0, "steps": [step], "requests": warps}]
    return result


def write_profile(path: Path, kernels: int) -> None:
    rng = random.Random(1)
    source = path.with_suffix(".cu")
    source.write_text("".join(f"  sum += weights[{n}] * input[index * stride + {n}];\n"
                              for n in range(kernels * LINES)))
    # The totals of functions make a real profile about 850 bytes a line.
    path.write_text(json.dumps({
        "format_version": 1, "simulated": True, "complete": True,
        "files": [{"path": str(source), "crc32": zlib.crc32(source.read_bytes())}],
        "kernels": [{
            "name": f"void solver::stage<{k}, float>(float const*, float*, int)",
            "policies": ["count", "memory"], "launches": 1,
            "shapes": [{"grid": [1024, 1, 1], "block": [256, 1, 1], "launches": 1}],
            "lines": [line(source, k * LINES + n + 1, f"stage<{k}, float>", rng)
                      for n in range(LINES)],
            "functions": [{"file": str(source), "line": k * LINES + n + 1, "function": f"helper{n}",
                           "calls": 32, "totals": line(source, 1, "", rng)}
                          for n in range(0, LINES, 2)],
        } for k in range(kernels)],
    }, separators=(",", ":")))


def measure(*command: object) -> tuple[float, float]:
    """CPU seconds and peak MiB, by GNU time: a child of this process would count its memory too."""
    run = subprocess.run(["time", "-f", "%U %S %M", *map(str, command)], check=True, text=True,
                         stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    user, system, kibibytes = map(float, run.stderr.split()[-3:])
    return user + system, kibibytes / 1024


def main(gpuinst: Path, folder: Path) -> None:
    profile, page = folder / "large.json", folder / "large.html"
    commands = [["report", profile, *options] for options in (
        ["--format", "text"], ["--full"], ["--format", "csv"], ["--format", "html"])]
    for kernels in (100, 1000):
        write_profile(profile, kernels)
        print(f"profile of {kernels} kernels: {profile.stat().st_size / 1e6:.0f} MB")
        for command in (["diff", profile, profile], ["merge", profile, profile], *commands):
            output = [] if command[0] == "diff" else ["-o", page]
            seconds = statistics.median(measure(gpuinst, *command, *output)[0] for _ in range(5))
            print(*(word for word in command if word != profile), f"{seconds:.2f} s")

    tour = subprocess.run([ROOT / "test/lit/page/Inputs/browse.sh", page], check=True, text=True,
                          capture_output=True).stdout
    opening, *steps = map(int, re.findall(r"(?:opened in|^== .*:) (\d+) ms", tour, re.MULTILINE))
    print(f"page: {page.stat().st_size / 1e6:.0f} MB, opens in {opening} ms, "
          f"slowest of {len(steps)} steps {max(steps)} ms")

    write_profile(profile, 20)
    for ranks in (10, 1000):
        seconds, memory = measure(gpuinst, "merge", *[profile] * ranks, "-o", folder / "sum.json")
        print(f"merge of {ranks} ranks: {memory:.1f} MiB, {seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "build/bin/gpuinst", Path(temporary))
