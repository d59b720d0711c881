#include "runtime-host/TraceWriter.h"

#include "runtime-host/ProfileBuilder.h"

#include <fmt/format.h>

#include <utility>

using namespace gpuinst::trace;

namespace gpuinst {
namespace {

constexpr size_t recordChunkBytes = 1 << 20;

/// Adds to the last of some chunks' contents.
void addRecord(std::vector<std::string> &chunks, const auto &...fields) {
  if (chunks.empty() || chunks.back().size() > recordChunkBytes)
    chunks.emplace_back();
  ByteWriter{chunks.back()}(fields...);
}

SourceLine sourceOf(const Manifest &manifest, const PlaceRecord &place) {
  return {manifest.text(manifest.files[place.file].path), place.line,
          demangle(manifest.text(place.function))};
}

EventType describe(uint32_t id, const EventSource &source) {
  const auto &[manifest, record] = source;
  EventType type{id, record.kind};
  if (record.kind == launchEvent) {
    type.mangledName = manifest->text(record.first);
    type.kernel = demangle(type.mangledName);
  }
  for (uint32_t index = record.first; type.sites.size() < record.count; ++index) {
    const SiteRecord &site = manifest->sites[index];
    const PlaceRecord &place = manifest->places[site.place];
    Site decoded{.source = sourceOf(*manifest, place),
                 .width = site.width,
                 .direction = Direction(site.direction),
                 .space = site.isShared ? Space::Shared : Space::Global};
    for (uint32_t caller = place.caller; caller != 0; caller = manifest->places[caller - 1].caller)
      decoded.inlinedAt.push_back(sourceOf(*manifest, manifest->places[caller - 1]));
    type.sites.push_back({std::move(decoded), site.baseValue, site.shiftValue, site.stepValue,
                          site.offset, site.step});
  }
  return type;
}

std::string packEnding(const Ending &ending) {
  std::string contents;
  ByteWriter{contents}(ending);
  return packChunk(ChunkKind::End, contents);
}

uint64_t droppedOnDevices(const Profile &profile) {
  uint64_t requests = 0;
  for (const Kernel &kernel : profile.kernels)
    for (const Line &line : kernel.lines)
      requests += line.figures[Metric::UntracedRequests];
  return requests;
}

} // namespace

void TraceWriter::open() {
  if (isOpen)
    return;
  const std::lock_guard lock(outputMutex);
  if (!file && !filePath.empty())
    file.emplace(filePath, settings.traceLimit);
  isOpen = true;
}

void TraceWriter::note(const Allocation &allocation) {
  std::unique_lock lock(recordMutex);
  live[allocation.id] = allocation;
  addRecord(records, RecordKind::Allocation, noteCount++, allocation);
  const bool isDue = records.size() > 1;
  lock.unlock();
  if (!isDue)
    return;
  open();
  if (const std::unique_lock output(outputMutex, std::try_to_lock); output)
    sendNotes();
}

void TraceWriter::noteFree(uint64_t id) {
  const std::lock_guard lock(recordMutex);
  live.erase(id);
  addRecord(records, RecordKind::Free, noteCount++, id);
}

void TraceWriter::noteReset(const Profile &before) {
  const std::lock_guard lock(recordMutex);
  droppedBeforeReset += droppedOnDevices(before);
  addRecord(records, RecordKind::Reset);
}

void TraceWriter::tap(TapFunction *function, void *reader) {
  const std::lock_guard lock(recordMutex);
  Tap &tap = newTaps.emplace_back(Tap{function, reader});
  for (const auto &[id, allocation] : live)
    addRecord(tap.backlog, RecordKind::Allocation, 0, allocation);
  // It must not get the notes that led to these.
  for (std::string &contents : std::exchange(records, {}))
    earlierRecords.push_back(std::move(contents));
  isTapped = true;
}

void TraceWriter::send(const std::string &chunk) {
  for (const Tap &tap : taps)
    tap.function(tap.reader, chunk.data(), chunk.size());
}

void TraceWriter::sendRecords(const std::vector<std::string> &chunks) {
  for (const std::string &contents : chunks) {
    const std::string chunk = packChunk(ChunkKind::Records, contents);
    if (file)
      file->append(chunk);
    send(chunk);
  }
}

void TraceWriter::sendNotes() {
  std::unique_lock lock(recordMutex);
  const std::vector<std::string> earlier = std::exchange(earlierRecords, {}),
                                 later = std::exchange(records, {});
  std::vector<Tap> joining = std::exchange(newTaps, {});
  lock.unlock();
  sendRecords(earlier);
  for (Tap &tap : joining) {
    for (const std::string &contents : std::exchange(tap.backlog, {})) {
      const std::string chunk = packChunk(ChunkKind::Records, contents);
      tap.function(tap.reader, chunk.data(), chunk.size());
    }
    taps.push_back(tap);
    described.clear();
  }
  sendRecords(later);
}

void TraceWriter::write(const std::string &chunk, const std::vector<uint32_t> &used,
                        const std::vector<EventSource> &sources) {
  const std::lock_guard lock(outputMutex);
  sendNotes();
  std::vector<std::string> types;
  for (const uint32_t id : used)
    if (described.insert(id).second)
      addRecord(types, RecordKind::Type, describe(id, sources[id]));
  for (const std::string &contents : types)
    discards.decoder.take(ChunkKind::Records, contents);
  sendRecords(types);
  if (!file || !file->append(chunk)) {
    isFull = true;
    if (file)
      discards.decoder.take(chunk);
  }
  send(chunk);
}

void TraceWriter::finish(Profile &profile, const std::set<std::string> &gaps, bool isFinal) {
  if (!isOpen)
    return;
  auto report = [&](std::string note) {
    profile.complete = false;
    return profile.notes.emplace_back(std::move(note));
  };
  const std::unique_lock lock(outputMutex, settings.stuckAfter());
  if (!lock) {
    report("The trace is cut off: its writer or a listener has stopped.");
    return;
  }
  sendNotes();
  discards.decoder.catchUp();
  Ending ending{droppedBeforeReset + droppedOnDevices(profile), {gaps.begin(), gaps.end()}};
  if (std::ranges::any_of(profile.kernels, [](const Kernel &k) { return !k.unmeasured.empty(); }))
    ending.notes.emplace_back(
        "The trace lacks the operations that the profile lists as unmeasured.");
  auto endWith = [](Ending end, uint64_t discarded, const std::string &problem) {
    end.droppedRequests += discarded;
    if (end.droppedRequests != 0 || !problem.empty())
      end.notes.push_back(fmt::format(
          "The trace lacks {} requests: {}.", end.droppedRequests,
          problem.empty() ? "a full buffer was not drained in time (GPUINST_TIMEOUT), or gpuinst "
                            "saw no launch from their file before them"
                          : problem));
    return end;
  };
  send(isFinal ? packEnding(endWith(ending, 0, "")) : "");
  if (!file && !isTapped)
    return;
  auto forFile = [&] {
    return endWith(ending, discards.decoder.summary().requests, file ? file->problem() : "");
  };
  if (file)
    file->end(packEnding(forFile()), isFinal);
  if (const Ending written = forFile(); written.notes.size() > ending.notes.size())
    report(written.notes.back());
}

} // namespace gpuinst
