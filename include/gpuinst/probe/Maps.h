// Where a probe leaves its results. Each kernel has its own copy of a map, over all its launches.
//
// A map's row is one cell, or a struct of cells whose names become columns. Declared on its own as
// a __device__ variable, a row holds the kernel's totals. Hooks write maps, and never read them.
#pragma once

#include <gpuinst/probe/Events.h>

#include <type_traits>

/// The plugin replaces the calls of these.
extern "C" {
__device__ __attribute__((nomerge)) void __gpuinst_probe_update(void *cell, uint64_t word);
__device__ __attribute__((nomerge)) void *__gpuinst_probe_row(void *map, uint64_t key);
__device__ __attribute__((nomerge)) void __gpuinst_probe_push(void *map, uint64_t, uint64_t,
                                                              uint64_t, uint64_t, uint64_t,
                                                              uint64_t, uint64_t, uint64_t);
}

namespace gpuinst::probe {

/// Positions in the launch, counted along x, then y, then z.
__device__ inline uint32_t threadInBlock() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline uint32_t warpInBlock() { return threadInBlock() / 32; }
__device__ inline uint32_t threadsPerBlock() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline uint64_t blockInGrid() {
  return blockIdx.x + uint64_t(gridDim.x) * (blockIdx.y + gridDim.y * blockIdx.z);
}
__device__ inline uint64_t warpInGrid() {
  return blockInGrid() * ((threadsPerBlock() + 31) / 32) + warpInBlock();
}
__device__ inline uint64_t threadInGrid() {
  return blockInGrid() * threadsPerBlock() + threadInBlock();
}

namespace abi {

template <uint32_t size = 1> class Cell {
public:
  Cell() = default;
  Cell(const Cell &) = delete;
  Cell &operator=(const Cell &) = delete;

protected:
  template <Rule rule, class T> __device__ void encode(T value) {
    if constexpr (std::is_floating_point_v<T>)
      update(encoded(ordered(__builtin_bit_cast(uint64_t, double(value)), Number::Float), rule));
    else if constexpr (std::is_enum_v<T>)
      encode<rule>(std::underlying_type_t<T>(value));
    else
      update(
          encoded(ordered(value, std::is_signed_v<T> ? Number::Signed : Number::Unsigned), rule));
  }
  __device__ void update(uint64_t word) { __gpuinst_probe_update(this, word); }

private:
  uint64_t words[size];
};

template <class Row, uint64_t (*key)()> struct Implied {
  __device__ Row &operator*() { return *static_cast<Row *>(__gpuinst_probe_row(this, key())); }
  __device__ Row *operator->() { return &**this; }
};

} // namespace abi

struct Counter : abi::Cell<> {
  __device__ void operator+=(uint64_t amount) { update(amount); }
};

/// How often each value occurred, to within an eighth, and their exact sum and extremes.
struct Histogram : abi::Cell<abi::histogramWords> {
  __device__ void add(uint64_t value) { update(value); }
};

/// T is any number, an Address or a Time.
template <class T = uint64_t> struct Max : abi::Cell<> {
  __device__ void add(T value) { encode<abi::Rule::Max>(value); }
};
template <class T = uint64_t> struct Min : abi::Cell<> {
  __device__ void add(T value) { encode<abi::Rule::Min>(value); }
};
/// The last value assigned. It needs a map with a capacity.
template <class T = uint64_t> struct Last : abi::Cell<> {
  __device__ void operator=(T value) { encode<abi::Rule::Value>(value); }
};

/// A row for each source line at which the hook runs.
template <class Row> class PerSite {
public:
  __device__ Row &operator*() { return row; }
  __device__ Row *operator->() { return &row; }

private:
  Row row;
};

// The others have a capacity. A row that does not fit counts as overflow, and takes no updates.

template <class Row, uint32_t capacity = 65536>
struct PerThread : abi::Implied<Row, threadInGrid> {};
template <class Row, uint32_t capacity = 65536> struct PerWarp : abi::Implied<Row, warpInGrid> {};
template <class Row, uint32_t capacity = 65536> struct PerBlock : abi::Implied<Row, blockInGrid> {};

template <class Row, uint32_t capacity> struct Array {
  __device__ Row &operator[](uint64_t index) {
    return *static_cast<Row *>(__gpuinst_probe_row(this, index));
  }
};

/// Give it twice the capacity that the keys need.
template <class Key, class Row, uint32_t capacity = 65536> struct HashMap {
  static_assert(sizeof(Key) <= 8 && std::has_unique_object_representations_v<Key>,
                "a key is an integer, or a struct of integers with up to 8 bytes and no padding");
  __device__ Row &operator[](Key key) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &key, sizeof key);
    return *static_cast<Row *>(__gpuinst_probe_row(this, bits ^ abi::salt));
  }
};

/// Sends records to the host while the kernel runs. A record is a number or a struct of numbers,
/// and arrives with its block and thread. The capacity limits what the profile keeps.
template <class Row, uint32_t capacity = 65536> struct Stream {
  static_assert(sizeof(Row) <= 8 * abi::recordWords, "a record has at most 64 bytes");
  __device__ void push(const Row &record) {
    uint64_t w[abi::recordWords] = {};
    __builtin_memcpy(w, &record, sizeof record);
    __gpuinst_probe_push(this, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
  }
};

} // namespace gpuinst::probe
