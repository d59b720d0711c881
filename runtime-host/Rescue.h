// Keeps kernels going while the drain cannot reach the driver. cudaMemcpy, cudaFree and others wait
// for a kernel with a lock held that every copy needs, while that kernel may be waiting for room.
//
// A waiting warp then makes its own room: it moves the old words that it is about to overwrite to
// mapped memory, each with its position. A thread here, which calls no CUDA, takes them on to a
// temporary file. The drain later puts them back in their place, so the events keep their order.
#pragma once

#include "runtime-host/EventMemory.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace gpuinst {

/// Safe to call from any thread, and never destroyed once it has been started.
class Rescue {
public:
  /// `limit` is for the temporary file, in bytes.
  Rescue(unsigned rings, unsigned ringBits, uint64_t limit);

  /// Forgets all rings' positions. The first call starts the thread.
  void restart();

  /// The drain is about to use the driver, or has come back from it.
  void expectDelay(bool isExpected);
  /// The drain has given back the words before these positions.
  void release(std::span<const uint64_t> positions);

  /// Where the room ends that warps have been given, or with `orMade` could have made themselves.
  /// Words in the second can be told from older ones only once the kernels have ended.
  uint64_t endOfRoom(size_t ring, bool orMade);
  /// Corrects words that were copied from a ring, for those that warps have moved or overwritten.
  void restore(size_t ring, uint64_t first, std::span<uint64_t> words);

  /// A window for each ring, and then each ring's entries.
  PinnedWords memory;

private:
  struct Extent {
    uint64_t position, words, offset;
  };
  struct Ring {
    uint64_t released = 0;
    /// The words before this position are in the file, or released. Empty until the first rescue.
    std::optional<uint64_t> saved;
    std::deque<Extent> extents;
  };

  void run();
  /// Returns whether any word came.
  bool collect(bool isNeeded);
  std::optional<uint64_t> moved(size_t ring, uint64_t position) const;
  uint64_t writableEnd(const Ring &ring) const;

  const unsigned ringBits;
  const uint64_t limit;
  std::atomic<std::chrono::steady_clock::time_point> delayedSince;

  std::mutex mutex; ///< For the rest.
  std::vector<Ring> rings;
  std::FILE *file = nullptr;
  uint64_t fileBytes = 0;
  bool hasThread = false;
};

} // namespace gpuinst
