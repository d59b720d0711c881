#include "trace/Decoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace gpuinst::trace {
namespace {

/// Other blocks can send an access this long before a launch's first thread reads the time. The
/// replay before it has ended earlier than that.
constexpr uint64_t leadNs = 512;
constexpr unsigned widestAccess = 128;
constexpr const char *unknownKernel = "<unknown kernel>";

} // namespace

void Decoder::take(std::string_view chunk) {
  ChunkHeader header;
  std::memcpy(&header, chunk.data(), sizeof header);
  take(header.kind, unpackChunk(chunk.substr(sizeof header)));
}

void Decoder::take(ChunkKind kind, std::string_view contents) {
  switch (kind) {
  case ChunkKind::Records:
    return takeRecords(ByteReader(contents));
  case ChunkKind::Events:
    return takeEvents(EventChunk(contents));
  case ChunkKind::End: {
    Ending ending;
    ByteReader{contents}(ending);
    return end(ending);
  }
  default:
    damaged();
  }
}

void Decoder::takeRecords(ByteReader reader) {
  while (!reader.isDone())
    switch (RecordKind(reader.numberUpTo(uint64_t(RecordKind::Reset)))) {
    case RecordKind::Type: {
      EventType type;
      reader(type);
      addType(std::move(type));
      break;
    }
    case RecordKind::Allocation:
      notes.emplace_back(Note{});
      reader(notes.back().number, notes.back().allocation);
      break;
    case RecordKind::Free:
      notes.push_back({.isFree = true});
      reader(notes.back().number, notes.back().allocation.id);
      break;
    case RecordKind::Reset:
      catchUp();
      listener.onReset();
    }
}

void Decoder::addType(EventType type) {
  if (type.kind > runEvent || type.sites.empty() != (type.kind == launchEvent))
    damaged();
  if (types.contains(type.id))
    return;
  for (CodedSite &coded : type.sites) {
    Site &site = coded.site;
    if (site.width == 0 || site.width > widestAccess || site.direction > Direction::Atomic ||
        site.space > Space::Shared)
      damaged();
    site.index = sites++;
  }
  types[type.id] = std::move(type);
}

const EventType &Decoder::typeOf(const Event &event) const {
  const auto found = types.find(event.type());
  if (found == types.end())
    damaged();
  return found->second;
}

void Decoder::takeEvents(EventChunk chunk) {
  Device &device = devices[chunk.device];
  for (const Event &event : chunk.events) {
    const EventType &type = typeOf(event);
    if (type.kind != launchEvent)
      continue;
    if (event.size() != sizeof(LaunchEvent) / sizeof(uint64_t))
      damaged();
    const LaunchEvent words{event[0], event[1], event[2], event[3], event[4]};
    auto bits = [](uint64_t word, unsigned first, unsigned count) {
      return unsigned(lowBits(word >> first, count));
    };
    device.grids[event.grid()].coming.push_back(
        {.kernel = type.kernel,
         .mangledName = type.mangledName,
         .device = chunk.device,
         .grid = {unsigned(words.gridX), bits(words.gridYZ, 0, 16), bits(words.gridYZ, 16, 16)},
         .block = {bits(words.block, 0, 12), bits(words.block, 12, 12), bits(words.block, 24, 8)},
         .time = words.start,
         .notes = words.notes});
  }
  if (const std::optional<EventChunk> earlier = std::exchange(device.waiting, std::nullopt))
    deliver(*earlier);
  // A chunk can end between a launch's first accesses and its own event.
  if (std::ranges::all_of(chunk.events,
                          [&](const Event &event) { return device.grids.contains(event.grid()); }))
    deliver(chunk);
  else
    device.waiting = std::move(chunk);
}

void Decoder::deliver(const EventChunk &chunk) {
  const std::function consume = [this](const Run &run) {
    const uint64_t requests = run.trips * run.members.size();
    totals.requests += requests;
    totals.threadAccesses += requests * std::popcount(run.members.front().first.lanes);
    listener.onRun(run);
  };
  Device &device = devices[chunk.device];
  for (const Event &event : chunk.events) {
    Grid &grid = device.grids[event.grid()];
    if (!grid.running && grid.coming.empty())
      grid.coming.push_back({0, unknownKernel, unknownKernel, chunk.device, {}, {}, event.time()});
    while (!grid.coming.empty() &&
           (!grid.running || grid.coming.front().time <= event.time() + leadNs))
      begin(grid);
    if (const EventType &type = typeOf(event); type.kind != launchEvent)
      runs.decode(event, type, *grid.running, consume);
  }
}

void Decoder::begin(Grid &grid) {
  if (const uint64_t earlier = grid.coming.front().notes; earlier != UINT64_MAX)
    deliverNotes(earlier);
  grid.running = std::move(grid.coming.front());
  grid.coming.pop_front();
  grid.running->index = totals.launches++;
  listener.onLaunch(*grid.running);
}

void Decoder::deliverNotes(uint64_t count) {
  for (; !notes.empty() && notes.front().number < count; notes.pop_front())
    if (const Note &note = notes.front(); note.isFree)
      listener.onFree(note.allocation.id);
    else
      listener.onAllocation(note.allocation);
}

void Decoder::catchUp() {
  for (auto &[ordinal, device] : devices)
    if (const std::optional<EventChunk> chunk = std::exchange(device.waiting, std::nullopt))
      deliver(*chunk);
}

void Decoder::cutOff() {
  totals.isCutOff = true;
  end({0, {"The trace is cut off, and was read up to its last whole chunk."}});
}

void Decoder::end(const Ending &ending) {
  catchUp();
  deliverNotes(UINT64_MAX);
  totals.droppedRequests = ending.droppedRequests;
  totals.notes = ending.notes;
  listener.onEnd(totals);
}

} // namespace gpuinst::trace
