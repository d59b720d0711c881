#include "runtime-host/EventRings.h"

#include <algorithm>
#include <utility>

namespace gpuinst {

EventRings::EventRings(Context &context, CUmemoryPool pool, CUdeviceptr channel,
                       const Settings &settings)
    : settings(settings), channel(channel), memory(context, pool, settings),
      rescue(memory.rings, memory.ringBits, settings.traceLimit), mirror(size_t{2} * gatesWord),
      taken(memory.rings), finished(memory.rings) {}

EventSettings &EventRings::eventSettings() const {
  return *reinterpret_cast<EventSettings *>(&mirror.words[eventSettingsWord]);
}

void EventRings::startWrite(Context &context, size_t first, size_t count) const {
  context.startWrite(channel + first * sizeof(uint64_t), mirror.words.subspan(first, count));
}

void EventRings::leave() const {
  mirror.unpin();
  rescue.memory.unpin();
  memory.leave();
}

bool EventRings::enter(Context &context) {
  mirror.pin();
  const bool isKept = memory.enter(context), wasRead = hasPassed(reserved(context));
  if (!isKept || !eventSettings().rings) {
    rescue.restart();
    std::ranges::fill(mirror.words.subspan(closedWord), 0);
    startWrite(context, closedWord, gatesWord - closedWord);
    taken = finished = Marks(memory.rings);
  }
  // The device counts in 32 bits.
  const double patience = std::min(settings.timeout.count() * 1e6, double(INT32_MAX));
  eventSettings() = {reinterpret_cast<uint64_t *>(memory.address),
                     reinterpret_cast<uint64_t *>(rescue.memory.pin()),
                     memory.ringBits,
                     memory.rings - 1,
                     isConcurrent() ? uint32_t(patience) : 0,
                     0,
                     settings.filtersTrace() || eventSettings().isTraceFull,
                     eventSettings().isTraceFull,
                     settings.tracedBlocks.first,
                     settings.tracedBlocks.last - settings.tracedBlocks.first};
  startWrite(context, eventSettingsWord, sizeof(EventSettings) / sizeof(uint64_t));
  context.finishCopies();
  return isKept || wasRead;
}

void EventRings::refuseAccesses(Context &context) {
  eventSettings().isSelective = true;
  if (!std::exchange(eventSettings().isTraceFull, true))
    startWrite(context, eventSettingsWord, sizeof(EventSettings) / sizeof(uint64_t));
}

EventRings::Reading EventRings::read(Context &context) {
  const std::span early = mirror.words.subspan(gatesWord), late = mirror.words;
  for (const std::span copy : {early, late})
    context.startRead(
        channel + closedWord * sizeof(uint64_t),
        copy.subspan(closedWord, reservedWord - closedWord + memory.rings * reservedStride));
  context.finishCopies();
  Reading reading{.isClosed = late[closedWord] != 0};
  for (size_t ring = 0; ring < memory.rings; ++ring) {
    reading.early.push_back(early[reservedWord + ring * reservedStride]);
    reading.reserved.push_back(late[reservedWord + ring * reservedStride]);
  }
  return reading;
}

EventRings::Marks EventRings::reserved(Context &context) { return read(context).reserved; }

bool EventRings::hasPassed(const Marks &marks) const {
  return std::ranges::equal(taken, marks, std::greater_equal());
}

std::optional<std::vector<trace::Piece>> EventRings::take(Context &context,
                                                          std::span<uint64_t> to) {
  Reading reading = read(context);
  const bool isFinished = !hasPassed(finished);
  if (isFinished)
    reading.early = reading.reserved = finished;
  const uint64_t ringWords = uint64_t{1} << memory.ringBits;
  const Marks before = taken;

  std::vector<size_t> busy;
  for (size_t ring = 0; ring < memory.rings; ++ring) {
    // Past the room that writers were ever given, there are only dropped events.
    if (reading.isClosed && taken[ring] >= rescue.endOfRoom(ring, true))
      taken[ring] = std::max(taken[ring], reading.reserved[ring]);
    if (taken[ring] < reading.reserved[ring])
      busy.push_back(ring);
  }
  std::vector<Slice> slices;
  std::vector<std::span<uint64_t>> copies;
  for (const size_t ring : busy) {
    const uint64_t first = taken[ring], reserved = reading.reserved[ring];
    const uint64_t written = std::clamp(rescue.endOfRoom(ring, isFinished), first, reserved);
    const std::span words =
        to.first(std::min(written - first, to.size() / (busy.size() - slices.size())));
    to = to.subspan(words.size());
    for (size_t done = 0; done < words.size();) {
      const size_t offset = (first + done) % ringWords;
      const std::span part = words.subspan(done, std::min(words.size() - done, ringWords - offset));
      memory.startRead(context, ring * ringWords + offset, part);
      done += part.size();
    }
    copies.push_back(words);
    slices.push_back({.words = words,
                      .position = first,
                      .ringBits = memory.ringBits,
                      .endsAtEvent = first + words.size() == (isFinished ? written : reserved),
                      .isFollowed = first + words.size() < (reading.isClosed ? written : reserved),
                      .isFinished = isFinished,
                      .earlyWords = std::max(reading.early[ring], first) - first});
  }
  context.finishCopies();
  for (size_t index = 0; index < busy.size(); ++index)
    rescue.restore(busy[index], slices[index].position, copies[index]);

  cutSlices(slices);
  std::vector<trace::Piece> pieces;
  for (size_t index = 0; index < busy.size(); ++index) {
    const Slice &slice = slices[index];
    taken[busy[index]] += slice.skipped + slice.words.size();
    if (!slice.words.empty())
      pieces.push_back(slice.words);
  }
  if (taken == before)
    return std::nullopt;
  // A writer that gave up has left words unwritten, which on the next lap would look written.
  if (!reading.isClosed) {
    std::ranges::copy(taken, &mirror.words[releasedWord]);
    rescue.release(taken);
    startWrite(context, rescuingWord, releasedWord - rescuingWord + memory.rings);
  }
  return pieces;
}

} // namespace gpuinst
