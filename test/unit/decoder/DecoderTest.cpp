// Decodes hand-built manifests and blocks into profiles.
#include "runtime-host/ProfileBuilder.h"
#include "test/unit/decoder/HandBuilt.h"

#include <gtest/gtest.h>

#include <deque>

namespace gpuinst {
namespace {

using Words = std::map<size_t, uint64_t>;

Counts counted(const Manifest &manifest, const Words &tables, const Words &counters) {
  std::vector<uint64_t> block(manifest.blockWords(1));
  for (const auto &[index, word] : tables)
    block.at(index) = word;
  for (const auto &[index, word] : counters)
    block.at(HandBuilt::tableWords + index) = word;
  return Counts::read(manifest, block);
}

class Decoder : public testing::Test {
protected:
  ModuleCounts &load(const HandBuilt &from, const Words &tables, const Words &counters) {
    const Manifest &manifest = manifests.emplace_back(from.bytes());
    modules.push_back({&manifest, counted(manifest, tables, counters)});
    return modules.back();
  }
  Profile profile() const { return buildProfile(modules, footprints); }
  Kernel onlyKernel() const {
    const Profile result = profile();
    EXPECT_EQ(result.kernels.size(), 1u);
    return result.kernels.at(0);
  }

  HandBuilt module;
  std::deque<Manifest> manifests;
  std::vector<ModuleCounts> modules;
  Footprints footprints;
};

TEST_F(Decoder, AppliesTermsInOrderThenShiftAndFactor) {
  module.kernel("_Z4copyPi", 7);
  module.term(4, 0, 3);
  module.term(4, 1, -1);
  module.term(5, 4, 2);
  module.figure(module.place(10), Metric::GlobalLoadBytes, 5, 1, 4);
  load(module, {{0, 1}}, {{0, uint64_t{5} << 32}, {1, 6}});

  const Kernel kernel = onlyKernel();
  EXPECT_EQ(kernel.name, "copy(int*)");
  EXPECT_EQ(kernel.policies, std::set{Policy::Count});
  ASSERT_EQ(kernel.lines.size(), 1u);
  EXPECT_EQ(kernel.lines[0].position, (Position{"/app.cu", 10, "f"}));
  EXPECT_EQ(kernel.lines[0].figures[Metric::GlobalLoadBytes], ((uint64_t{15} << 32) - 6) * 4);
  EXPECT_EQ(profile().files.at(0).checksum, 77u);
}

TEST_F(Decoder, DropsZeroLinesAndClampsNegativeValues) {
  module.kernel("k", 7);
  module.term(4, 0, -1);
  module.figure(module.place(10), Metric::Branches, 4);
  module.figure(module.place(11), Metric::Branches, 1);
  load(module, {{0, 1}}, {{0, 5}});
  EXPECT_TRUE(onlyKernel().lines.empty());
}

TEST_F(Decoder, TakesPeaksAfterSummingBlocksAndAddsThemAcrossModules) {
  module.kernel("k", 7);
  const uint32_t line = module.place(10);
  module.figure(line, Metric::WarpExecutions, 0);
  module.figure(line, Metric::WarpExecutions, 1);
  ModuleCounts &first = load(module, {{0, 1}}, {{0, 5}, {1, 2}});
  first.counts.add(counted(*first.manifest, {{0, 1}}, {{0, 1}, {1, 6}}));
  load(module, {{0, 1}}, {{0, 100}});

  const Kernel kernel = onlyKernel();
  EXPECT_EQ(kernel.launches, 3u);
  EXPECT_EQ(kernel.lines.at(0).figures[Metric::WarpExecutions], 108u);
}

TEST_F(Decoder, KeepsInlineChainsApartForLinesButNotForLoops) {
  module.kernel("k", 7);
  const uint32_t outer = module.place(1);
  for (const uint32_t call : {module.place(20, outer + 1), module.place(30)}) {
    module.figure(module.place(5, call + 1), Metric::Branches, 0);
    const uint32_t loop = module.place(5, call + 1, 3);
    module.figure(loop, Metric::LoopEntries, 0);
    module.figure(loop, Metric::LoopTrips, 1);
    module.figure(module.place(4, call + 1), Metric::FunctionCalls, 0);
  }
  module.figure(module.place(5, 0, 9), Metric::UncountedTrips, 0);
  load(module, {{0, 1}}, {{0, 2}, {1, 16}});

  const Kernel kernel = onlyKernel();
  ASSERT_EQ(kernel.lines.size(), 2u);
  EXPECT_EQ(kernel.lines[0].inlinedAt,
            (std::vector<Position>{{"/app.cu", 20, "f"}, {"/app.cu", 1, "f"}}));
  ASSERT_EQ(kernel.loops.size(), 2u);
  EXPECT_EQ(kernel.loops[0].entries, 4u);
  EXPECT_EQ(kernel.loops[0].trips, 32u);
  EXPECT_TRUE(kernel.loops[0].exact);
  EXPECT_FALSE(kernel.loops[1].exact);
  EXPECT_EQ(kernel.functions.at(0).calls, 4u);
}

TEST_F(Decoder, GivesClaimedRowsToKernelsOfOtherModulesWhicheverRowTheyTook) {
  module.kernel("k", 7);
  load(module, {{0, 1}}, {});
  HandBuilt library;
  library.function("helper",
                   {.table = 100, .rows = 3, .firstCounter = 8, .counters = 1, .values = 1});
  library.figure(library.place(3), Metric::Branches, 0);
  ModuleCounts &loaded = load(library, {{100, 7}}, {{8, 1}, {10, 10}});
  loaded.counts.add(counted(*loaded.manifest, {{100, 99}, {101, 7}}, {{8, 20}, {9, 2}}));

  const Profile result = profile();
  ASSERT_EQ(result.kernels.size(), 2u);
  EXPECT_EQ(result.kernels[0].name, "<unknown kernel>");
  EXPECT_EQ(result.kernels[0].lines.at(0).figures[Metric::Branches], 30u);
  EXPECT_EQ(result.kernels[1].lines.at(0).figures[Metric::Branches], 3u);
}

TEST_F(Decoder, LeavesOutAKernelWhoseCountsCancel) {
  module.kernel("k", 7);
  module.figure(module.place(1), Metric::Branches, 0);
  module.skips.push_back({module.text("_Z1gv"), module.text("opted out")});
  Counts &counts = load(module, {{0, 1}, {1, 1}, {2, 1}, {3, 1}}, {{0, 4}}).counts;
  counts.add(Counts(counts), -1);
  EXPECT_TRUE(profile().kernels.empty());
  EXPECT_EQ(profile().skipped.at(0).name, "g()");
}

TEST_F(Decoder, AnUnmeasuredOperationThatRanMakesTheProfileIncomplete) {
  module.kernel("k", 7);
  module.figure(module.place(1), Metric::UnmeasuredRequests, 0);
  module.places.back().note = module.text("bulk copy");
  load(module, {{0, 1}}, {});
  EXPECT_TRUE(profile().complete);
  load(module, {{0, 1}}, {{0, 9}});
  EXPECT_FALSE(profile().complete);
  EXPECT_EQ(onlyKernel().unmeasured.at(0).what, "bulk copy");
  EXPECT_EQ(onlyKernel().unmeasured.at(0).requests, 9u);
}

TEST_F(Decoder, GivesOccupancyForTheMostLaunchedShape) {
  module.kernel("k", 7).plainRegisters = 32;
  const uint64_t grid = 70000 | uint64_t{2} << 32 | uint64_t{3} << 48;
  const uint64_t block = 16 | 8 << 12 | 2 << 24 | uint64_t{512} << 32;
  load(module, {{0, 6}, {3, 1}, {4, 1 | 1 << 12 | 1 << 24}, {5, 1}, {6, grid}, {7, block}, {8, 5}},
       {});
  Footprint &footprint = footprints["k"] = {.registers = 64};
  cudaOccDeviceProp &h100 = footprint.device;
  h100.computeMajor = 9;
  h100.maxThreadsPerBlock = 1024;
  h100.maxThreadsPerMultiprocessor = 2048;
  h100.regsPerBlock = h100.regsPerMultiprocessor = 65536;
  h100.warpSize = 32;
  h100.sharedMemPerBlock = 48 << 10;
  h100.sharedMemPerMultiprocessor = 228 << 10;
  h100.sharedMemPerBlockOptin = 227 << 10;
  h100.numSms = 132;

  const Kernel kernel = onlyKernel();
  ASSERT_EQ(kernel.shapes.size(), 2u);
  EXPECT_EQ(kernel.shapes[0].grid, (std::array{70000u, 2u, 3u}));
  EXPECT_EQ(kernel.shapes[0].block, (std::array{16u, 8u, 2u}));
  EXPECT_EQ(kernel.shapes[0].dynamicSharedBytes, 512u);
  EXPECT_EQ(kernel.plain->occupancy, 1.0);
  EXPECT_EQ(kernel.instrumented->occupancy, 0.5);
}

TEST_F(Decoder, RefusesADamagedManifest) {
  module.kernel("k", 7);
  module.term(4, 0, 1);
  module.figure(module.place(1), Metric::Branches, 0);
  const std::string bytes = module.bytes();
  EXPECT_NO_THROW(Manifest{bytes});
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(Manifest{bytes.substr(0, size)}, std::runtime_error) << size;

  using Damage = void (*)(HandBuilt &);
  for (const Damage damage : std::initializer_list<Damage>{
           [](HandBuilt &m) { ++m.abi; },
           [](HandBuilt &m) { m.terms[0].source = 6; },
           [](HandBuilt &m) { m.figures[0].metric = metricTable.size(); },
           [](HandBuilt &m) { m.places[0].caller = 1; },
           [](HandBuilt &m) { m.functions[0].table = HandBuilt::tableWords - 1; },
           [](HandBuilt &m) { m.functions[0].firstCounter = ~0u; },
           [](HandBuilt &m) { m.files[0].path = m.strings.size(); },
       }) {
    HandBuilt damaged = module;
    damage(damaged);
    EXPECT_THROW(Manifest{damaged.bytes()}, std::runtime_error);
  }
}

} // namespace
} // namespace gpuinst
