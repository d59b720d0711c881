// The only file of the device runtime that touches intrinsics. The simulator runs all of them.
#pragma once

#include "runtime-device/Alike.h"
#include "runtime-device/Pause.h"

#include <gpuinst/Hooks.h>

#define GPUINST_HOOK extern "C" __attribute__((device, always_inline))
#define GPUINST_INLINE __attribute__((device, always_inline)) inline

namespace gpuinst::device {

/// A set of lanes. Every lane in it takes part in each call that it is passed to.
using Lanes = uint32_t;
constexpr Lanes allLanes = ~0U;

__attribute__((device, const)) uint32_t highestBit(uint32_t,
                                                   bool asShift = false) asm("llvm.nvvm.flo.u.i32");
__attribute__((device, const)) uint32_t
dynamicSharedBytes() asm("llvm.nvvm.read.ptx.sreg.dynamic_smem_size");

struct Triple {
  uint64_t x, y, z;
};
// The second form is read where it stands, and so holds no registers from an earlier read.
#define GPUINST_TRIPLE(name, reg)                                                                  \
  GPUINST_INLINE Triple name() {                                                                   \
    return {uint32_t(__nvvm_read_ptx_sreg_##reg##_x()),                                            \
            uint32_t(__nvvm_read_ptx_sreg_##reg##_y()),                                            \
            uint32_t(__nvvm_read_ptx_sreg_##reg##_z())};                                           \
  }                                                                                                \
  GPUINST_INLINE Triple name##Again() {                                                            \
    uint32_t x, y, z;                                                                              \
    asm volatile("mov.u32 %0, %%" #reg ".x; mov.u32 %1, %%" #reg ".y; mov.u32 %2, %%" #reg ".z;"   \
                 : "=r"(x), "=r"(y), "=r"(z));                                                     \
    return {x, y, z};                                                                              \
  }
GPUINST_TRIPLE(threadIndex, tid)
GPUINST_TRIPLE(blockIndex, ctaid)
GPUINST_TRIPLE(blockSize, ntid)
GPUINST_TRIPLE(gridSize, nctaid)

/// Keeps LLVM from putting off the computation, and holding its inputs until then.
GPUINST_INLINE uint32_t computedHere(uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}
GPUINST_INLINE uint64_t computedHere(uint64_t value) {
  asm volatile("" : "+l"(value));
  return value;
}

GPUINST_INLINE uint32_t gridId() { return __nvvm_read_ptx_sreg_gridid(); }
GPUINST_INLINE uint32_t smId() { return __nvvm_read_ptx_sreg_smid(); }
GPUINST_INLINE uint32_t lowCycles() { return __nvvm_read_ptx_sreg_clock(); }
GPUINST_INLINE uint32_t smCount() { return __nvvm_read_ptx_sreg_nsmid(); }
/// Each SM counts its own cycles. The nanoseconds are the whole device's.
GPUINST_INLINE uint64_t cycles() { return __nvvm_read_ptx_sreg_clock64(); }
GPUINST_INLINE uint64_t nanoseconds() { return __nvvm_read_ptx_sreg_globaltimer(); }
GPUINST_INLINE uint32_t lane() { return __nvvm_read_ptx_sreg_laneid(); }
GPUINST_INLINE Lanes activeLanes() { return __nvvm_activemask(); }
GPUINST_INLINE Lanes thisLane() { return __nvvm_read_ptx_sreg_lanemask_eq(); }
GPUINST_INLINE Lanes below(Lanes lanes) { return lanes & __nvvm_read_ptx_sreg_lanemask_lt(); }
GPUINST_INLINE float floatBelow(uint64_t value) { return __nvvm_ull2f_rz(value); }
GPUINST_INLINE uint32_t size(Lanes lanes) { return __builtin_popcount(lanes); }

GPUINST_INLINE void rejoin(Lanes lanes) { __nvvm_bar_warp_sync(lanes); }
GPUINST_INLINE Lanes vote(Lanes lanes, bool choice) {
  return __nvvm_vote_ballot_sync(lanes, choice);
}
GPUINST_INLINE bool any(Lanes lanes, bool choice) { return __nvvm_vote_any_sync(lanes, choice); }

/// The active lanes that made the same choice as this one. ptxas wraps each operation that takes a
/// mask in a test and a second copy for lanes that have parted; this needs neither.
GPUINST_INLINE Lanes alike(uint32_t choice) {
  asm volatile(GPUINST_ALIKE_PTX : "+r"(choice));
  return choice;
}
/// The active lanes whose values have the same bits from `first` up to `end`.
GPUINST_INLINE Lanes alikeInBits(uint32_t value, uint32_t first, uint32_t end) {
  Lanes same = allLanes;
#pragma unroll
  for (uint32_t bit = 0; bit < 32; ++bit)
    if (first <= bit && bit < end)
      same &= alike(value & 1U << bit);
  return same;
}

GPUINST_INLINE uint32_t shuffle(Lanes lanes, uint32_t value, uint32_t from) {
  return __nvvm_shfl_sync_idx_i32(lanes, value, from, 31);
}
GPUINST_INLINE uint64_t shuffle(Lanes lanes, uint64_t value, uint32_t from) {
  return shuffle(lanes, uint32_t(value), from) |
         uint64_t(shuffle(lanes, uint32_t(value >> 32), from)) << 32;
}

/// The lanes if they all have one value, else none.
GPUINST_INLINE Lanes agreeing(Lanes lanes, uint32_t value) {
  int unused;
  return __nvvm_match_all_sync_i32p(lanes, value, &unused);
}
GPUINST_INLINE Lanes agreeing(Lanes lanes, uint64_t value) {
  int unused;
  return __nvvm_match_all_sync_i64p(lanes, value, &unused);
}

/// The lanes with this lane's value. It takes an SM two cycles for each distinct value.
GPUINST_INLINE Lanes peers(Lanes lanes, uint32_t value) {
  return __nvvm_match_any_sync_i32(lanes, value);
}
GPUINST_INLINE Lanes peers(Lanes lanes, uint64_t value) {
  return peers(lanes, uint32_t(value)) & peers(lanes, uint32_t(value >> 32));
}

/// The same, but quick where the lanes have been sorted into classes, most of them of one lane.
GPUINST_INLINE Lanes peersAmong(Lanes lanes, Lanes likely, uint32_t value) {
  return likely & peers(lanes, likely == thisLane() ? 0 : value);
}

#if GPUINST_HAS_REDUX
GPUINST_INLINE uint32_t sum(Lanes lanes, uint32_t v) { return __nvvm_redux_sync_add(v, lanes); }
GPUINST_INLINE uint32_t unite(Lanes lanes, uint32_t v) { return __nvvm_redux_sync_or(v, lanes); }
GPUINST_INLINE uint32_t least(Lanes lanes, uint32_t v) { return __nvvm_redux_sync_umin(v, lanes); }
#else
template <class Combine> GPUINST_INLINE uint32_t reduce(Lanes lanes, uint32_t v, Combine combine) {
  // Each lane folds in the lanes below it, doubling its reach; the highest then has them all.
  uint32_t from = highestBit(below(lanes));
#pragma nounroll
  for (uint32_t reach = 1; reach < size(lanes); reach *= 2) {
    const uint32_t source = from < 32 ? from : lane();
    const uint32_t other = shuffle(lanes, v, source);
    v = from < 32 ? combine(v, other) : v;
    from = shuffle(lanes, from, source);
  }
  return shuffle(lanes, v, highestBit(lanes));
}
GPUINST_INLINE uint32_t sum(Lanes lanes, uint32_t v) {
  return reduce(lanes, v, [](uint32_t a, uint32_t b) { return a + b; });
}
GPUINST_INLINE uint32_t unite(Lanes lanes, uint32_t v) {
  return reduce(lanes, v, [](uint32_t a, uint32_t b) { return a | b; });
}
GPUINST_INLINE uint32_t least(Lanes lanes, uint32_t v) {
  return reduce(lanes, v, [](uint32_t a, uint32_t b) { return a < b ? a : b; });
}
#endif

/// Values have 32 bits unless `isWide`.
GPUINST_INLINE uint64_t least(Lanes lanes, uint64_t value, bool isWide) {
  const uint32_t high = isWide ? least(lanes, uint32_t(value >> 32)) : value >> 32;
  return uint64_t(high) << 32 | least(lanes, isWide && value >> 32 != high ? ~0U : uint32_t(value));
}

using GlobalWord = __attribute__((address_space(1))) uint64_t;
GPUINST_INLINE GlobalWord *inGlobal(uint64_t *word) { return (GlobalWord *)word; }

/// Returns what the word held.
GPUINST_INLINE uint64_t atomicAdd(uint64_t *word, uint64_t amount) {
  return __scoped_atomic_fetch_add(inGlobal(word), amount, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// These hide their branch from LLVM, and so can stand in the middle of a block. Across a branch
// that it sees, the code generator moves the program's arithmetic and fuses it differently.
#define GPUINST_IF(statements)                                                                     \
  "{ .reg .pred p; setp.eq.u32 p, %0, 0; @p bra DONE; " statements " DONE: }"

GPUINST_INLINE void atomicAddIf(bool condition, uint64_t *word, uint64_t amount) {
  asm volatile(GPUINST_IF("red.global.add.u64 [%1], %2;")
               :
               : "r"(uint32_t(condition)), "l"(word), "l"(amount));
}

/// Adds to the first of three words, raises the other two, and counts in a fourth.
GPUINST_INLINE void tallyIf(bool condition, uint64_t *words, uint64_t value, uint64_t inverse,
                            uint64_t *bucket) {
  asm volatile(GPUINST_IF("red.global.add.u64 [%1], %4; red.global.max.u64 [%2], %4; "
                          "red.global.max.u64 [%3], %5; red.global.add.u64 [%6], 1;")
               :
               : "r"(uint32_t(condition)), "l"(words), "l"(words + 1), "l"(words + 2), "l"(value),
                 "l"(inverse), "l"(bucket));
}

/// The same in a form with no result. A called function with the other form starts by yielding,
/// which lets the lanes that wait for its caller go on without it.
GPUINST_INLINE void reduceAdd(uint64_t *word, uint64_t amount) {
  asm volatile("red.global.add.u64 [%0], %1;" : : "l"(inGlobal(word)), "l"(amount));
}

GPUINST_INLINE void reduceMax(uint64_t *word, uint64_t value) {
  asm volatile("red.global.max.u64 [%0], %1;" : : "l"(inGlobal(word)), "l"(value));
}

/// For what the host does not change while a kernel depends on it. Equal loads are merged.
GPUINST_INLINE uint32_t loadFixed(const uint32_t *at) { return __nvvm_ldg_ui(at); }
GPUINST_INLINE uint64_t loadFixed(const uint64_t *at) { return __nvvm_ldg_ul(at); }
GPUINST_INLINE uint64_t *loadFixed(uint64_t *const *at) {
  return reinterpret_cast<uint64_t *>(loadFixed(reinterpret_cast<const uint64_t *>(at)));
}

GPUINST_INLINE void pauseForHost() { asm volatile(GPUINST_PAUSE_PTX : : : "memory"); }

/// Through L1, at this point of the code.
GPUINST_INLINE uint64_t loadHere(const void *word) {
  uint64_t value;
  asm volatile("ld.global.u64 %0, [%1];" : "=l"(value) : "l"(word));
  return value;
}

/// Both words at once, to the host's memory.
GPUINST_INLINE void storePair(uint64_t *pair, uint64_t first, uint64_t second) {
  asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" : : "l"(pair), "l"(first), "l"(second));
}

/// These go to L2, for a word that other SMs or the host use at the same time.
GPUINST_INLINE uint64_t loadFresh(uint64_t *word) { return *(volatile GlobalWord *)word; }
GPUINST_INLINE void storeFresh(uint64_t *word, uint64_t to) { *(volatile GlobalWord *)word = to; }

/// Sets the word if it holds `expected`, which otherwise becomes what it does hold.
GPUINST_INLINE bool replace(uint64_t *word, uint64_t &expected, uint64_t value) {
  return __scoped_atomic_compare_exchange_n(inGlobal(word), &expected, value, false,
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                            __MEMORY_SCOPE_DEVICE);
}

GPUINST_INLINE uint32_t loadPastL1(uint64_t address) {
  uint32_t byte;
  asm volatile("ld.global.cg.u8 %0, [%1];" : "=r"(byte) : "l"(address));
  return byte;
}

/// Sets a word that is still zero to `key`. Returns whether it now holds that key.
GPUINST_INLINE bool claim(uint64_t *word, uint64_t key) {
  uint64_t found = *inGlobal(word);
  return (found == 0 && replace(word, found, key)) || found == key;
}

/// Runs `body` in so many of the launch's first threads, up to a warp or a row of them.
/// All lanes call this, at the kernel's start.
template <class Body> GPUINST_INLINE void inFirstThreads(uint32_t count, Body body) {
  // Nearly every warp leaves at the first test, which reads one register.
  if (__builtin_expect(blockIndex().x != 0, true))
    return;
  const Lanes lanes = activeLanes();
  if (!(blockIndex().y | blockIndex().z | threadIndex().x / count | threadIndex().y |
        threadIndex().z)) {
    [[clang::always_inline]] body();
  }
  // ptxas does not rejoin lanes after a loop of atomics, and the kernel would run split in two.
  rejoin(lanes);
}

} // namespace gpuinst::device
