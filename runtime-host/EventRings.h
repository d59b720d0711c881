// The host's end of a device's event rings: copies out what is whole, and releases its room.
#pragma once

#include "runtime-host/Rescue.h"
#include "runtime-host/Slices.h"

namespace gpuinst {

/// The methods need a Visit, and throw std::runtime_error.
class EventRings {
public:
  /// A position in each ring.
  using Marks = std::vector<uint64_t>;

  EventRings(Context &context, CUmemoryPool pool, CUdeviceptr channel, const Settings &settings);

  /// As EventMemory's.
  void leave() const;
  bool enter(Context &context);
  size_t words() const { return size_t{memory.rings} << memory.ringBits; }
  bool isConcurrent() const { return memory.isConcurrent(); }

  /// Whether the drain is in the driver, or waiting to enter it. It needs no Visit and no lock.
  void expectDelay(bool isExpected) { rescue.expectDelay(isExpected); }

  /// Where the newest events end.
  Marks reserved(Context &context);
  /// The events before the marks are whole, or were dropped.
  void declareFinished(Marks marks) { finished = std::move(marks); }
  bool hasPassed(const Marks &marks) const;

  /// Copies the oldest events into pinned memory. Returns nothing if no ring has moved.
  std::optional<std::vector<trace::Piece>> take(Context &context, std::span<uint64_t> to);

  /// Has the kernels that start from now on drop their accesses.
  void refuseAccesses(Context &context);

private:
  struct Reading {
    Marks early, reserved;
    bool isClosed;
  };
  Reading read(Context &context);
  /// Copies words of `mirror` to the same place in the channel.
  void startWrite(Context &context, size_t first, size_t count) const;
  EventSettings &eventSettings() const;

  const Settings &settings;
  CUdeviceptr channel;
  EventMemory memory;
  Rescue rescue;
  /// Our copy of the channel's first words, and then a second copy of those that we read.
  PinnedWords mirror;
  Marks taken, finished;
};

} // namespace gpuinst
