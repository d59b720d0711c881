#include "runtime-host/Slices.h"

#include <algorithm>
#include <atomic>
#include <future>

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

void keepWholeEvents(Slice &slice) {
  slice.skipped = slice.isFinished ? countWords(slice, 0, false) : 0;
  size_t whole = countWords(slice, slice.skipped, true);
  const Piece rest = slice.words.subspan(slice.skipped);
  if (const bool isAtBorder = whole == rest.size() ? slice.endsAtEvent : slice.isFinished;
      !isAtBorder && whole != 0)
    whole = startOf(rest, whole - 1);
  slice.words = rest.first(whole);
  slice.isFollowed |= whole < rest.size();
}

/// One thread reads memory several times slower than the device's copies write it.
void keepWholeEvents(std::vector<Slice> &slices) {
  constexpr size_t wordsPerThread = 1 << 19;
  size_t words = 0;
  for (const Slice &slice : slices)
    words += slice.words.size();
  std::atomic<size_t> next = 0;
  auto work = [&] {
    for (size_t index; (index = next++) < slices.size();)
      keepWholeEvents(slices[index]);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() < words / wordsPerThread)
    helpers.push_back(std::async(work));
  work();
  for (std::future<void> &helper : helpers)
    helper.get();
}

} // namespace

void cutSlices(std::vector<Slice> &slices) {
  keepWholeEvents(slices);
  // An event reads its time after it is reserved. So every event that is no later than an early one
  // had been reserved when the ends were read.
  uint64_t seen = 0, horizon = UINT64_MAX;
  for (const Slice &slice : slices) {
    const Piece words = slice.words;
    if (slice.isFollowed)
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
