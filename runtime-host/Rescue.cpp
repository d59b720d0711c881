#include "runtime-host/Rescue.h"

#include "runtime-host/Threads.h"

#include <gpuinst/Records.h>

#include <algorithm>
#include <unistd.h>
#include <utility>

using namespace std::chrono_literals;

namespace gpuinst {
namespace {

using Clock = std::chrono::steady_clock;
constexpr Clock::time_point never = Clock::time_point::max();
constexpr auto longDelay = 10ms;
constexpr size_t wordBytes = sizeof(uint64_t);

uint64_t tagged(uint64_t position) { return uint64_t{1} << 32 | uint32_t(position); }

} // namespace

Rescue::Rescue(unsigned rings, unsigned ringBits, uint64_t limit)
    : memory(mostRings + size_t{rings} * rescueEntries * 2), ringBits(ringBits), limit(limit),
      delayedSince(never), rings(rings) {}

void Rescue::restart() {
  const std::lock_guard lock(mutex);
  std::ranges::fill(memory.words, 0);
  std::ranges::fill(rings, Ring());
  if (!std::exchange(hasThread, true))
    startThread([this] { run(); });
}

void Rescue::expectDelay(bool isExpected) { delayedSince = isExpected ? Clock::now() : never; }

void Rescue::run() {
  for (;;) {
    const Clock::time_point since = delayedSince;
    const bool isNeeded = since != never && Clock::now() - since > longDelay;
    if (!collect(isNeeded))
      std::this_thread::sleep_for(isNeeded ? 50us : 2000us);
  }
}

std::optional<uint64_t> Rescue::moved(size_t ring, uint64_t position) const {
  uint64_t *entry =
      &memory.words[mostRings + (ring * rescueEntries + position % rescueEntries) * 2];
  if (std::atomic_ref(entry[1]).load() != tagged(position))
    return std::nullopt;
  return std::atomic_ref(entry[0]).load();
}

bool Rescue::collect(bool isNeeded) {
  const std::lock_guard lock(mutex);
  bool hasMoved = false;
  std::vector<uint64_t> words;
  for (size_t index = 0; index < rings.size(); ++index) {
    std::atomic_ref window(memory.words[index]);
    if (!isNeeded) {
      window = 0;
      continue;
    }
    Ring &ring = rings[index];
    uint64_t &saved = ring.saved.emplace(std::max(ring.saved.value_or(0), ring.released));
    words.clear();
    while (const std::optional<uint64_t> word = moved(index, saved + words.size()))
      words.push_back(*word);
    const size_t bytes = words.size() * wordBytes;
    if (bytes != 0 && !file)
      file = std::tmpfile();
    if (bytes != 0 && file && fileBytes + bytes <= limit &&
        pwrite(fileno(file), words.data(), bytes, off_t(fileBytes)) == ssize_t(bytes)) {
      ring.extents.push_back({saved, words.size(), std::exchange(fileBytes, fileBytes + bytes)});
      saved += words.size();
      hasMoved = true;
    }
    window = tagged(saved);
  }
  return hasMoved;
}

void Rescue::release(std::span<const uint64_t> positions) {
  const std::lock_guard lock(mutex);
  bool isEmpty = true;
  for (size_t index = 0; index < rings.size(); ++index) {
    auto &[released, saved, extents] = rings[index];
    released = positions[index];
    while (!extents.empty() && extents.front().position + extents.front().words <= released)
      extents.pop_front();
    isEmpty &= extents.empty();
  }
  if (isEmpty && std::exchange(fileBytes, 0) != 0)
    std::ignore = ftruncate(fileno(file), 0);
}

/// Up to here, a warp may write without moving anything.
uint64_t Rescue::writableEnd(const Ring &ring) const {
  return std::max(ring.released, ring.saved.value_or(0)) + (uint64_t{1} << ringBits);
}

uint64_t Rescue::endOfRoom(size_t ring, bool orMade) {
  const std::lock_guard lock(mutex);
  return writableEnd(rings[ring]) + (orMade && rings[ring].saved ? rescueEntries : 0);
}

void Rescue::restore(size_t index, uint64_t first, std::span<uint64_t> words) {
  const std::lock_guard lock(mutex);
  const Ring &ring = rings[index];
  if (!ring.saved)
    return;
  const uint64_t end = first + words.size(), saved = *ring.saved;
  // A word from two laps before looks written.
  for (uint64_t position = std::max(first, writableEnd(ring)); position < end; ++position)
    if (!moved(index, position - (uint64_t{1} << ringBits)))
      words[position - first] = position >> ringBits << 63;
  for (uint64_t position = std::max(first, saved); position < std::min(end, saved + rescueEntries);
       ++position)
    words[position - first] = moved(index, position).value_or(words[position - first]);
  for (const auto &[position, count, offset] : ring.extents) {
    if (position >= end)
      break;
    const uint64_t from = std::max(first, position), to = std::min(end, position + count);
    if (from < to && pread(fileno(file), &words[from - first], (to - from) * wordBytes,
                           off_t(offset + (from - position) * wordBytes)) <= 0)
      throw std::runtime_error("a temporary file could not be read");
  }
}

} // namespace gpuinst
