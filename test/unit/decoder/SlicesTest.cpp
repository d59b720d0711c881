// Which of the copied words of the event rings go into a batch.
#include "runtime-host/Slices.h"

#include <gmock/gmock.h>

namespace gpuinst {
namespace {

using testing::ElementsAre;

constexpr unsigned ringBits = 4;
constexpr uint64_t unwritten = 0;

/// Events of three words at these times, from a position on. `unwritten` keeps the last lap's.
std::vector<uint64_t> ring(uint64_t position, std::initializer_list<uint64_t> times) {
  std::vector<uint64_t> words;
  for (const uint64_t time : times)
    for (const uint64_t word : {uint64_t{1} << eventWordBits, time, uint64_t{1}})
      words.push_back(((position++ >> ringBits) + (time != unwritten)) << 63 | word);
  return words;
}

Slice whole(const std::vector<uint64_t> &words, uint64_t position = 0) {
  return {words, position, ringBits, true, false, false, words.size()};
}

std::vector<size_t> eventsTaken(std::vector<Slice> slices) {
  cutSlices(slices);
  std::vector<size_t> counts;
  counts.reserve(slices.size());
  for (const Slice &slice : slices)
    counts.push_back(slice.words.size() / 3);
  return counts;
}

TEST(Slices, TakesWholeRingsAcrossTheirEnds) {
  EXPECT_THAT(eventsTaken({whole(ring(0, {5, 9})), whole(ring(28, {1, 2, 3}), 28)}),
              ElementsAre(2, 3));
}

TEST(Slices, HoldsBackAllThatIsLaterThanAnUnfinishedEvent) {
  EXPECT_THAT(eventsTaken({whole(ring(0, {1, 4, 5, unwritten, 9})), whole(ring(0, {2, 3, 7, 8}))}),
              ElementsAre(2, 2));
  EXPECT_THAT(eventsTaken({whole(ring(0, {unwritten})), whole(ring(0, {2}))}), ElementsAre(0, 0));
}

TEST(Slices, HoldsBackWhatWasReservedWhileTheEndsWereRead) {
  const std::vector<uint64_t> words = ring(0, {1, 8});
  Slice late = whole(words);
  late.earlyWords = 3;
  EXPECT_THAT(eventsTaken({whole(ring(0, {2})), late}), ElementsAre(1, 1));
}

TEST(Slices, StepsOverDroppedEventsOnceTheKernelsHaveEnded) {
  const std::vector<uint64_t> words = ring(16, {unwritten, 3, 4, unwritten, 5});
  std::vector slices{whole(words, 16)};
  slices[0].isFinished = true;
  cutSlices(slices);
  EXPECT_EQ(slices[0].skipped, 3);
  EXPECT_EQ(slices[0].words.size(), 6);
}

} // namespace
} // namespace gpuinst
