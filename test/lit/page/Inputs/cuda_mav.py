"""Reads a cuda-mav export by the fields that the viewer uses, and prints what it would count."""

import json
import sys

data = json.load(sys.stdin)
settings, logs = data["GlobalSettings"], data["MemoryAccessLogs"]
assert settings["WarpSize"] == 32
assert settings["CurrentSize"] == settings["OriginalSize"] == len(logs)
grid, block = ([settings[key][axis] for axis in "xyz"]
               for key in ("GridDimensions", "BlockDimensions"))
print("grid {} {} {}, block {} {} {}".format(*grid, *block))
assert all(entry[1] < grid[0] and entry[2] < block[0] for entry in logs)
for region in sorted(data["MemoryRegions"], key=lambda each: each["Name"]):
    start, end = int(region["StartAddress"], 16), int(region["EndAddress"], 16)
    reads = [is_read for address, _, _, is_read in logs if start <= int(address, 16) < end]
    print(f"{region['Name']}: {region['NumberOfElements']} elements of "
          f"{region['SizeOfSingleElement']} bytes, {reads.count(True)} reads, "
          f"{reads.count(False)} writes")
