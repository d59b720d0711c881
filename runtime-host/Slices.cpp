#include "runtime-host/Slices.h"

#include <algorithm>

namespace gpuinst {
namespace {

using trace::Piece;

/// How many words, from `first` on, have been written or have not.
size_t countWords(const Slice &slice, size_t first, bool areWritten) {
  constexpr size_t group = 64;
  const Piece words = slice.words;
  size_t next = first;
  while (next < words.size()) {
    const uint64_t position = slice.position + next, lap = position >> slice.ringBits;
    const size_t end = std::min(words.size(), ((lap + 1) << slice.ringBits) - slice.position);
    const uint64_t expected = (lap + areWritten) << 63;
    for (; next + group <= end; next += group) {
      uint64_t wrong = 0;
      for (const uint64_t word : words.subspan(next).first<group>())
        wrong |= word ^ expected;
      if (wrong >> 63)
        break;
    }
    for (; next < end; ++next)
      if ((words[next] ^ expected) >> 63)
        return next - first;
  }
  return next - first;
}

/// The start of the event that holds a word.
size_t startOf(Piece words, size_t word) {
  while (word > 0 && !trace::opensEvent(words[word]))
    --word;
  return word;
}

uint64_t timeAt(Piece words, size_t word) {
  const Piece rest = words.subspan(startOf(words, word));
  if (rest.size() < eventHeadWords)
    trace::damaged();
  return trace::Event{rest}.time();
}

/// Returns whether the slice's ring has later events that it does not hold.
bool keepWholeEvents(Slice &slice) {
  slice.skipped = slice.isFinished ? countWords(slice, 0, false) : 0;
  size_t whole = countWords(slice, slice.skipped, true);
  const Piece rest = slice.words.subspan(slice.skipped);
  if (const bool isAtBorder = whole == rest.size() ? slice.endsAtEvent : slice.isFinished;
      !isAtBorder && whole != 0)
    whole = startOf(rest, whole - 1);
  slice.words = rest.first(whole);
  return whole < rest.size() || slice.isFollowed;
}

} // namespace

void cutSlices(std::vector<Slice> &slices) {
  // An event reads its time after it is reserved. So every event that is no later than an early one
  // had been reserved when the ends were read.
  uint64_t seen = 0, horizon = UINT64_MAX;
  for (Slice &slice : slices) {
    const bool hasMore = keepWholeEvents(slice);
    const Piece words = slice.words;
    if (hasMore)
      horizon = std::min(horizon, words.empty() ? 0 : timeAt(words, words.size() - 1));
    if (const size_t early = std::min(words.size(), slice.earlyWords); early != 0)
      seen = std::max(seen, timeAt(words, early - 1));
  }
  horizon = std::min(horizon, seen);

  // The times in a ring are out of order within a kernel, but not between kernels.
  for (Slice &slice : slices) {
    const Piece words = slice.words;
    auto isDue = [&](size_t word) { return timeAt(words, word) <= horizon; };
    if (words.empty() || isDue(words.size() - 1))
      continue;
    size_t due = 0;
    for (size_t late = words.size() - 1; due < late;)
      if (const size_t middle = (due + late) / 2; isDue(middle))
        due = middle + 1;
      else
        late = middle;
    slice.words = words.first(startOf(words, due));
  }
}

} // namespace gpuinst
