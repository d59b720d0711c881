// Decides how much of what was copied from each event ring goes into one batch.
//
// All rings are cut at one time of the device. So a batch never has an event of a kernel while a
// later batch has one of the kernel before it in the stream.
#pragma once

#include "trace/Event.h"

#include <vector>

namespace gpuinst {

/// The next words of one ring.
struct Slice {
  trace::Piece words;
  uint64_t position = 0; ///< Of the first, since the ring's start.
  unsigned ringBits = 0;
  bool endsAtEvent = false; ///< No event lies across its end.
  bool isFollowed = false;  ///< More will come after its end.
  bool isFinished = false;  ///< What has not been written in it never will be.
  size_t earlyWords = 0;    ///< Those that were reserved before any ring's end was read.
  size_t skipped = 0;       ///< cutSlices sets it: words at the start that were never written.
};

/// Leaves in each slice the whole events that go into the batch.
void cutSlices(std::vector<Slice> &slices);

} // namespace gpuinst
