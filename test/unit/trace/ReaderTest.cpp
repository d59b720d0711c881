// The reader on a stored trace, which every later release must open, and on damaged copies of it.
// It is of this launch, where index[i] is i * i % 1000, and then of a cudaFree(out):
//
//   gather<<<2, 40>>>(index, in, out, 10);
//
//   2  float sum = in[index[threadIdx.x]];
//   4  for (int k = 0; k < n + threadIdx.x % 2; ++k)
//   5    sum += in[k * n + threadIdx.x];
//   6  out[threadIdx.x * 1024] = sum;
#include "test/fuzz/Traces.h"

#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <random>
#include <set>

namespace gpuinst::trace {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string stored() {
  std::ifstream file(STORED "/version-1.trace", std::ios::binary);
  return {std::istreambuf_iterator(file), {}};
}

/// A block, a thread, a line, an array and an element.
using Touch = std::tuple<uint64_t, unsigned, unsigned, std::string, uint64_t>;

struct Log : Listener {
  void onAllocation(const Allocation &allocation) override {
    arrays[allocation.address] = allocation.name;
    story += allocation.name + " ";
  }
  void onLaunch(const Launch &launch) override { story += launch.kernel + " "; }
  void onFree(uint64_t) override { story += "free"; }
  void onAccess(const Access &access) override {
    for (unsigned lane = 0; lane < 32; ++lane)
      if (access.lanes >> lane & 1) {
        const auto &[start, name] = *std::prev(arrays.upper_bound(access.addresses[lane]));
        touches.emplace(access.block, access.warp * 32 + lane, access.site->source.line, name,
                        (access.addresses[lane] - start) / access.site->width);
      }
  }

  std::map<uint64_t, std::string> arrays;
  std::string story;
  std::multiset<Touch> touches;
};

TEST(Reader, OpensVersionOne) {
  std::multiset<Touch> expected;
  for (unsigned block = 0; block < 2; ++block)
    for (unsigned thread = 0; thread < 40; ++thread) {
      expected.emplace(block, thread, 2, "index", thread);
      expected.emplace(block, thread, 2, "in", thread * thread % 1000);
      for (unsigned k = 0; k < 10 + thread % 2; ++k)
        expected.emplace(block, thread, 5, "in", k * 10 + thread);
      expected.emplace(block, thread, 6, "out", thread * 1024);
    }
  Log log;
  const Summary summary = readBytes(stored(), log);
  EXPECT_EQ(log.touches, expected);
  EXPECT_EQ(log.story, "index in out gather(int const*, float const*, float*, int) free");
  EXPECT_TRUE(summary.isComplete());
  EXPECT_EQ(summary.requests, 4 * 14);
}

TEST(Reader, ReadsACutOffFileUpToItsLastWholeChunk) {
  const std::string file = stored();
  Summary summary;
  for (size_t size = magic.size() + 1; size < file.size(); ++size) {
    Listener listener;
    summary = readBytes(file.substr(0, size), listener);
    ASSERT_TRUE(summary.isCutOff && !summary.isComplete()) << size;
  }
  EXPECT_EQ(summary.requests, 4 * 14);
}

TEST(Reader, SaysWhyItRefusesAFile) {
  auto changed = [](size_t at) {
    return [at] {
      std::string file = stored();
      ++file[at];
      Listener listener;
      readBytes(file, listener);
    };
  };
  using Error = std::runtime_error;
  EXPECT_THAT(changed(0), ThrowsMessage<Error>(HasSubstr("not a gpuinst trace")));
  EXPECT_THAT(changed(magic.size()), ThrowsMessage<Error>(HasSubstr("version 2")));
  EXPECT_THAT(changed(stored().size() - 1), ThrowsMessage<Error>(HasSubstr("damaged")));
}

TEST(Reader, ReadsOrRefusesDamagedFiles) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  const std::string file = stored();
  unsigned read = 0, refused = 0;
  for (int round = 0; round < 5000; ++round) {
    const std::string changed = damage(file, random() % 7, [&](std::string &bytes) {
      for (unsigned changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes)
        bytes.replace(random() % bytes.size(), random() % 8 != 0, random() % 8 != 0,
                      char(random()));
    });
    ++(readsWell(changed) ? read : refused);
  }
  EXPECT_GT(read, 500);
  EXPECT_GT(refused, 500);
}

} // namespace
} // namespace gpuinst::trace
