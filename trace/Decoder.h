// Hands a trace's chunks to a listener: finds each access's launch, and puts the allocations and
// frees between the launches.
#pragma once

#include "trace/EventCodec.h"
#include "trace/Runs.h"

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <unordered_map>

namespace gpuinst::trace {

/// The methods throw std::runtime_error for a damaged chunk.
class Decoder {
public:
  explicit Decoder(Listener &listener) : listener(listener) {}

  void take(ChunkKind kind, std::string_view contents);
  /// A chunk as packChunk gives it.
  void take(std::string_view chunk);
  /// Delivers what was waiting for a later chunk.
  void catchUp();
  /// Ends a trace that has no End chunk.
  void cutOff();

  const Summary &summary() const { return totals; }

private:
  /// An allocation, or with only an id a free.
  struct Note {
    uint64_t number = 0;
    bool isFree = false;
    Allocation allocation;
  };
  /// The launches with one grid id: a graph's replays share theirs.
  struct Grid {
    std::optional<Launch> running;
    std::list<Launch> coming;
  };
  struct Device {
    std::unordered_map<uint32_t, Grid> grids;
    std::optional<EventChunk> waiting;
  };

  void takeRecords(ByteReader reader);
  void addType(EventType type);
  const EventType &typeOf(const Event &event) const;
  void takeEvents(EventChunk chunk);
  void deliver(const EventChunk &chunk);
  void begin(Grid &grid);
  void deliverNotes(uint64_t count);
  void end(const Ending &ending);

  Listener &listener;
  Summary totals;
  std::unordered_map<uint32_t, EventType> types;
  uint32_t sites = 0;
  std::map<unsigned, Device> devices;
  std::deque<Note> notes;
  RunDecoder runs;
};

} // namespace gpuinst::trace
