// A trace file: a header, then chunks. A chunk is its kind and its size, as 32-bit little-endian
// numbers, and then one zstd frame with a checksum.
#pragma once

#include "trace/Bytes.h"

#include <gpuinst/trace.h>

namespace gpuinst::trace {

/// The format's version follows, in one byte.
inline constexpr std::string_view magic = "gpuinst trace\n";
inline constexpr uint8_t formatVersion = 1;

enum class ChunkKind : uint32_t {
  Padding, ///< Zeros that hold room for the end.
  Records, ///< Each is a RecordKind and its fields.
  Events,  ///< See EventCodec.h.
  End,     ///< An Ending.
};

struct ChunkHeader {
  ChunkKind kind;
  uint32_t bytes;
};

inline constexpr size_t mostChunkWords = 1 << 21, mostChunkBytes = 32 << 20;

/// A whole chunk, with its header.
std::string packChunk(ChunkKind kind, std::string_view contents);
/// The contents of the frame that follows a header.
std::string unpackChunk(std::string_view frame);

enum class RecordKind : uint8_t {
  Type,       ///< An EventType, before the first event of it. A repeat is ignored.
  Allocation, ///< The number of earlier notes, and an Allocation.
  Free,       ///< The number of earlier notes, and the allocation's id.
  Reset,
};

/// A site, and how its address follows from an event's values, as in a SiteRecord.
struct CodedSite {
  Site site;
  uint32_t baseValue = 0, shiftValue = 0, stepValue = 0;
  int64_t offset = 0, step = 0;
};

struct EventType {
  uint32_t id = 0, kind = 0;
  std::string kernel, mangledName; ///< Of a launch.
  std::vector<CodedSite> sites;
};

struct Ending {
  uint64_t droppedRequests = 0;
  std::vector<std::string> notes;
};

void fields(auto &io, SourceLine &r) { io(r.file, r.line, r.function); }
void fields(auto &io, Site &r) { io(r.source, r.inlinedAt, r.width, r.direction, r.space); }
void fields(auto &io, CodedSite &r) {
  io(r.site, r.baseValue, r.shiftValue, r.stepValue, r.offset, r.step);
}
void fields(auto &io, EventType &r) { io(r.id, r.kind, r.kernel, r.mangledName, r.sites); }
void fields(auto &io, Allocation &r) {
  io(r.id, r.address, r.bytes, r.kind, r.name, r.elementType, r.elementBytes, r.shape, r.source);
}
void fields(auto &io, Ending &r) { io(r.droppedRequests, r.notes); }

/// Hands a whole chunk to a reader in the program, or no bytes when it has had all so far.
using TapFunction = void(void *reader, const char *chunk, size_t bytes);

} // namespace gpuinst::trace

/// Returns whether the runtime writes this version.
extern "C" [[gnu::visibility("default")]] bool
gpuinstTap(unsigned version, gpuinst::trace::TapFunction *function, void *reader);
