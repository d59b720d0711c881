// What a compiled probe, the plugin and the runtime agree on. A probe uses only the first part.
#pragma once

#include <gpuinst/Buckets.h>

namespace gpuinst::probe {

enum class Space : uint32_t { Global, Shared, Local, Constant, Any };

/// What the elements of a loaded or stored value are.
enum class Element : uint32_t { Unknown, Integer, Half, Bfloat16, Float, Double };

/// Where a hook attaches. Names are shell patterns, such as "gemm*".
struct Options {
  const char *kernel = "*";
  const char *function = "*"; ///< The one that holds the site, or one that it is inlined into.
  const char *file = "*";     ///< Its name, or its whole path.
  uint32_t firstLine = 0, lastLine = UINT32_MAX;
  Space space = Space::Any;
  bool perWarp = false; ///< Only the lowest of the lanes that run together writes to maps.
};

namespace abi {

#define GPUINST_HOOK_SECTION "gpuinst.hook"
#define GPUINST_THREAD_SECTION "gpuinst.thread"
#define GPUINST_SITE_SECTION "gpuinst.site"

/// A hook takes a set of these.
enum Event : uint32_t {
  KernelEntry = 1,
  KernelExit = 2,
  FunctionEntry = 4,
  FunctionExit = 8,
  Load = 16,
  Store = 32,
  Atomic = 64,
  LoopTrip = 128,
  Branch = 256,
  Barrier = 512,
  TensorOp = 1024,
};
inline constexpr uint32_t anyAccess = Load | Store | Atomic;

/// A hook's arguments: the constants that it is specialised for, and then the others.
inline constexpr unsigned constantFacts = 5, valueWords = 4;
struct Facts {
  uint32_t event, size, space, element, elementBytes; ///< A tensor operation has m, n and k here.
  uint32_t id, line;
  uint64_t address, words[valueWords]; ///< A branch has its way for an address.
};
using Thunk = void(uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint64_t,
                   uint64_t, uint64_t, uint64_t, uint64_t);

struct Attachment {
  Thunk *thunk;
  uint32_t events, isAfter;
  Options options;
};

enum class MapKind : uint32_t { Total, Site, Thread, Warp, Block, Array, Hash, Stream };
/// How a field's updates combine.
enum class Rule : uint32_t { Key, Sum, Max, Min, Value, Histogram };
enum class Number : uint32_t { Unsigned, Signed, Float, Time, Address };

/// The limit for a stream's record.
inline constexpr uint32_t recordWords = 8;

/// What a map takes of its kernel's memory. A stream has only a count there.
constexpr uint64_t memoryWords(MapKind kind, uint32_t capacity, uint32_t rowWords) {
  return kind == MapKind::Stream ? 1 : uint64_t{capacity} * rowWords;
}

/// A histogram is its sum, its greatest value, the complement of its least, and its buckets.
inline constexpr uint32_t histogramHead = 3, histogramWords = histogramHead + histogramBuckets;

inline constexpr uint64_t topBit = uint64_t{1} << 63;
/// Keys and values are kept xor-ed with this, so that a zeroed word holds none.
inline constexpr uint64_t salt = 0xa5c396e1d2b4f087;

/// Maps a number's 64 bits to a word that compares as the number does.
constexpr uint64_t ordered(uint64_t bits, Number type) {
  return type == Number::Float    ? (bits & topBit ? ~bits : bits | topBit)
         : type == Number::Signed ? bits ^ topBit
                                  : bits;
}
constexpr uint64_t unordered(uint64_t word, Number type) {
  return type == Number::Float ? (word & topBit ? word ^ topBit : ~word) : ordered(word, type);
}

/// A cell's word for an ordered one. Both extremes then keep their greatest, and 0 is none.
constexpr uint64_t encoded(uint64_t word, Rule rule) {
  return rule == Rule::Max ? word + (word != UINT64_MAX) : rule == Rule::Min ? ~word : word ^ salt;
}
constexpr uint64_t decoded(uint64_t word, Rule rule) {
  return rule == Rule::Max ? word - (word != UINT64_MAX) : encoded(word, rule);
}

} // namespace abi
} // namespace gpuinst::probe
