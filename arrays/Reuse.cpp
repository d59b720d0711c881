#include "arrays/Reuse.h"

#include <gpuinst/Buckets.h>

#include <algorithm>
#include <bit>

namespace gpuinst {
namespace {

constexpr size_t mostLines = 1 << 16, leastLines = 1 << 8;
constexpr uint64_t mostUsesPerShift = 1 << 21;

} // namespace

void Reuse::add(const Sweep &sweep, size_t array) {
  Use use{.array = uint32_t(array), .sweep = sweeps++};
  const bool isShort = sweep.trips > 1 && sweep.step > -int64_t(cacheLineBytes) &&
                       sweep.step < int64_t(cacheLineBytes);
  for (const Piece &piece : sweep.pieces()) {
    if (isShort) {
      addShortSteps(sweep, piece, use);
      continue;
    }
    uint64_t address = piece.address;
    for (uint64_t trip = 0; trip < sweep.trips; ++trip, address += sweep.step)
      for (uint64_t line = address / cacheLineBytes,
                    last = (address + piece.bytes - 1) / cacheLineBytes;
           line <= last; ++line)
        if (isFollowed(line))
          uses.push_back({sweep.firstTrip + trip, line, use.array, use.sweep});
  }
}

/// There are fewer lines than trips, so this looks for the trips of each line that is followed.
void Reuse::addShortSteps(const Sweep &sweep, const Piece &piece, Use use) {
  const int64_t trips = int64_t(sweep.trips), distance = std::abs(sweep.step),
                reach = (trips - 1) * distance;
  const uint64_t lowest = piece.address - (sweep.step < 0 ? reach : 0),
                 last = (lowest + reach + piece.bytes - 1) / cacheLineBytes;
  for (use.line = lowest / cacheLineBytes; use.line <= last; ++use.line) {
    if (!isFollowed(use.line))
      continue;
    const auto start = int64_t(use.line * cacheLineBytes - lowest);
    for (int64_t place = start < piece.bytes ? 0 : (start - piece.bytes) / distance + 1;
         place < trips && place * distance < start + int64_t(cacheLineBytes); ++place) {
      use.trip = sweep.firstTrip + (sweep.step < 0 ? trips - 1 - place : place);
      uses.push_back(use);
    }
  }
}

void Reuse::endRun(unsigned slice) {
  const auto order = [](const Use &use) { return std::tie(use.trip, use.sweep, use.line); };
  if (!std::ranges::is_sorted(uses, {}, order))
    std::ranges::sort(uses, {}, order);
  // The pieces of a request that share a line use it once.
  for (size_t index = 0; index < uses.size(); ++index)
    if ((index == 0 || uses[index] != uses[index - 1]) && isFollowed(uses[index].line))
      book(uses[index], slice);
  uses.clear();
  sweeps = 0;
}

void Reuse::book(const Use &use, unsigned slice) {
  if (tallies.size() <= use.array)
    tallies.resize(use.array + 1);
  Tally &tally = tallies[use.array];
  tally.buckets.resize(histogramBuckets);
  const uint64_t weight = uint64_t{1} << shift;
  if (Lines::value_type *latest = byStamp.back(); latest && latest->first == use.line) {
    tally.buckets[0] += weight;
    latest->second.slices[slice] = true;
  } else {
    if (byStamp.size() >= tree.size())
      renumber();
    auto &entry = *lines.try_emplace(use.line).first;
    Line &line = entry.second;
    if (line.stamp == 0) {
      tally.firstUses += weight;
    } else {
      tally.buckets[bucketOf((lines.size() - stampsUpTo(line.stamp)) << shift)] += weight;
      count(line.stamp, -1);
      byStamp[line.stamp] = nullptr;
    }
    line.stamp = byStamp.size();
    line.slices[slice] = true;
    byStamp.push_back(&entry);
    count(line.stamp, 1);
  }
  if (lines.size() > mostLines || (++usesAtShift > mostUsesPerShift && lines.size() > leastLines)) {
    ++shift;
    usesAtShift = 0;
    renumber();
  }
}

void Reuse::count(uint32_t stamp, int32_t change) {
  for (; stamp < tree.size(); stamp += stamp & -stamp)
    tree[stamp] += change;
}

uint32_t Reuse::stampsUpTo(uint32_t stamp) const {
  uint32_t sum = 0;
  for (; stamp != 0; stamp &= stamp - 1)
    sum += tree[stamp];
  return sum;
}

/// Closes the gaps between the stamps, and drops the lines that are no longer followed.
void Reuse::renumber() {
  uint32_t kept = 0;
  for (Lines::value_type *entry : byStamp)
    if (entry && !isFollowed(entry->first))
      lines.erase(lines.find(entry->first));
    else if (entry)
      byStamp[entry->second.stamp = ++kept] = entry;
  byStamp.resize(kept + 1);
  tree.resize(4 * std::max<size_t>(kept, leastLines));
  for (uint32_t stamp = 1; stamp < tree.size(); ++stamp)
    tree[stamp] = std::min(stamp, kept) - std::min(stamp & (stamp - 1), kept);
}

void Reuse::halveSlices() {
  for (auto &[address, line] : lines) {
    std::bitset<timeSlices> pairs;
    for (unsigned slice = 0; slice < timeSlices; slice += 2)
      pairs[slice / 2] = line.slices[slice] || line.slices[slice + 1];
    line.slices = pairs;
  }
}

void Reuse::describe(TraceAnalysis &analysis, unsigned slices) const {
  analysis.linePeriod = uint64_t{1} << shift;
  analysis.workingSetBytes = lines.size() * cacheLineBytes << shift;
  analysis.workingSets.resize(slices);
  for (const auto &[address, line] : lines)
    for (unsigned slice = 0; slice < slices; ++slice)
      analysis.workingSets[slice] += line.slices[slice] * cacheLineBytes << shift;
  for (size_t array = 0; array < tallies.size(); ++array) {
    analysis.arrays[array].reuse = histogramOf(tallies[array].buckets);
    analysis.arrays[array].firstUses = tallies[array].firstUses;
  }
}

} // namespace gpuinst
