// The analyses take runs whole. Here they are held to a model that takes one byte at a time.
#include "arrays/Analyser.h"

#include <gpuinst/Buckets.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>
#include <numeric>
#include <random>
#include <set>

namespace gpuinst {
namespace {

using trace::Direction;

std::vector<uint64_t> expand(const Series &series) {
  std::vector<uint64_t> values;
  for (const auto &[length, first, last] : series)
    for (uint64_t at = 0; at < length; ++at)
      values.push_back(first + (at == 0 ? 0 : at * (int64_t(last - first) / int64_t(length - 1))));
  return values;
}

class Analyses : public testing::Test {
protected:
  void allocate(uint64_t id, const std::string &name, uint64_t address, uint64_t bytes,
                const std::string &kind = "device", uint64_t elementBytes = 4) {
    analyser.onAllocation({id, address, bytes, kind, name, "float", elementBytes});
  }

  trace::Run::Member member(const trace::Site &site, uint64_t address, int64_t stride,
                            int64_t step = 0) {
    trace::Access access{
        .site = &site, .launch = &launch, .lanes = UINT32_MAX, .isStrided = true, .stride = stride};
    for (unsigned lane = 0; lane < 32; ++lane)
      access.addresses[lane] = address + lane * stride;
    return {access, step};
  }

  /// Of so many times 128 bytes.
  void read(uint64_t address, uint64_t trips = 1) {
    analyser.onRun({{member(load, address, 4, 128)}, trips});
  }

  void finish() {
    result = analyser.take();
    for (const Array &array : result.arrays)
      arrays[array.name] = array;
  }

  trace::Launch launch{.kernel = "kernel", .grid = {4, 1, 1}, .block = {64, 1, 1}, .time = 1000};
  const trace::Site load{.width = 4};
  Analyser analyser;
  TraceAnalysis result;
  std::map<std::string, Array> arrays;
};

/// What should be found for one array.
struct Model {
  uint64_t begin, bytes, element;
  std::array<Traffic, 3> traffic{};
  std::set<uint64_t> touched;
  std::array<std::map<uint64_t, uint64_t>, 2> heat;
  std::array<std::map<uint64_t, std::set<uint64_t>>, 2> threads;
};

class RandomRuns : public Analyses, public testing::WithParamInterface<unsigned> {
protected:
  uint64_t pick(std::initializer_list<int64_t> choices) {
    return choices.begin()[random() % choices.size()];
  }

  trace::Run::Member randomMember() {
    const trace::Site &site = sites.emplace_back(trace::Site{.index = uint32_t(sites.size()),
                                                             .width = unsigned(pick({1, 4, 4, 16})),
                                                             .direction = Direction(random() % 3)});
    const int64_t width = site.width;
    trace::Run::Member made =
        member(site, 0x10000 + pick({0, 0, 1, 7, 128, 128}) * width + random() % 3 * 0x800,
               int64_t(pick({0, 1, 1, 1, -1, 2, 9}) * width),
               int64_t(pick({0, 1, -1, 3, 32, -32, 40}) * width));
    made.first.lanes = pick({-1, -1, 0xffff, 0x80000001, int64_t(random() | 1)});
    if (random() % 4 == 0) {
      made.first.isStrided = false;
      for (uint64_t &address : made.first.addresses)
        address += random() % 2 * (random() % 64) * width;
    }
    return made;
  }

  void model(const trace::Access &access, uint64_t moved) {
    const trace::Site &site = *access.site;
    for (auto &[name, array] : models) {
      std::set<uint64_t> sectors;
      Traffic &traffic = array.traffic[size_t(site.direction)];
      for (unsigned lane = 0; lane < 32; ++lane) {
        const uint64_t offset = access.addresses[lane] + moved - array.begin;
        if (!(access.lanes >> lane & 1) || offset >= array.bytes)
          continue;
        sectors.insert(offset / 32);
        traffic.bytes += site.width;
        for (uint64_t byte = offset; byte < std::min(offset + site.width, array.bytes); ++byte)
          for (const bool isWrite : {false, true})
            if (site.direction != (isWrite ? Direction::Load : Direction::Store)) {
              array.touched.insert(byte);
              ++array.heat[isWrite][byte / array.element];
              array.threads[isWrite][byte / array.element].insert(64 * access.block +
                                                                  32 * access.warp + lane);
            }
      }
      traffic += {!sectors.empty(), sectors.size()};
    }
  }

  std::mt19937 random{GetParam()};
  std::list<trace::Site> sites;
  // Neighbours, so that lanes and trips cross from one to the next and into the gap.
  std::map<std::string, Model> models{
      {"a", {0xe000, 0x2400, 4}}, {"b", {0x10400, 0x600, 12}}, {"c", {0x10c00, 0x1001, 1}}};
};

TEST_P(RandomRuns, TrafficHeatAndThreadsAreExact) {
  for (const auto &[name, array] : models)
    allocate(array.begin, name, array.begin, array.bytes, "device", array.element);
  for (unsigned index = 0; index < 6; ++index) {
    trace::Run run{{randomMember(), randomMember()}, pick({1, 2, 9})};
    for (unsigned warps = 1 + random() % 2; warps-- > 0;) {
      for (trace::Run::Member &each : run.members) {
        each.first.block = random() % 4;
        each.first.warp = random() % 2;
        for (uint64_t trip = 0; trip < run.trips; ++trip)
          model(each.first, trip * each.step);
      }
      analyser.onRun(run);
    }
  }
  finish();
  for (auto &[name, wanted] : models) {
    const Array &array = arrays.at(name);
    EXPECT_EQ(array.untouchedBytes, wanted.bytes - wanted.touched.size()) << name;
    for (size_t kind = 0; const Traffic &found : {array.loads, array.stores, array.atomics}) {
      const Traffic &traffic = wanted.traffic[kind++];
      EXPECT_EQ(std::tie(found.requests, found.sectors, found.bytes),
                std::tie(traffic.requests, traffic.sectors, traffic.bytes))
          << name;
    }
    for (const bool isWrite : {false, true}) {
      const HeatMap map = (isWrite ? array.writes : array.reads).value_or(HeatMap());
      const std::vector<uint64_t> bytes = expand(map.bytes), history = expand(map.history),
                                  first = expand(map.first.threads),
                                  last =
                                      map.last.threads.empty() ? first : expand(map.last.threads);
      uint64_t sum = 0;
      for (const auto &[cell, amount] : wanted.heat[isWrite]) {
        sum += amount;
        ASSERT_EQ(bytes.at(cell), amount) << name << cell;
        ASSERT_EQ(first[cell], *wanted.threads[isWrite][cell].begin()) << name << cell;
        ASSERT_EQ(last[cell], *wanted.threads[isWrite][cell].rbegin()) << name << cell;
      }
      EXPECT_EQ(std::reduce(bytes.begin(), bytes.end()), sum);
      EXPECT_EQ(std::reduce(history.begin(), history.end()), sum);
    }
  }
}

TEST_P(RandomRuns, ReuseDistancesAreThoseOfAStack) {
  std::list<uint64_t> stack;
  std::vector<uint64_t> buckets(histogramBuckets);
  for (unsigned index = 0; index < 30; ++index) {
    const trace::Run run{{randomMember(), randomMember()}, pick({1, 2, 40})};
    analyser.onRun(run);
    for (uint64_t trip = 0; trip < run.trips; ++trip)
      for (const auto &[access, step] : run.members) {
        std::set<uint64_t> lines;
        for (unsigned lane = 0; lane < 32; ++lane)
          if (access.lanes >> lane & 1)
            lines.insert((access.addresses[lane] + trip * step) / cacheLineBytes);
        for (const uint64_t line : lines) {
          if (const auto known = std::ranges::find(stack, line); known != stack.end()) {
            ++buckets[bucketOf(std::distance(stack.begin(), known))];
            stack.erase(known);
          }
          stack.push_front(line);
        }
      }
  }
  finish();
  EXPECT_EQ(arrays.at("<other memory>").reuse, histogramOf(buckets));
  EXPECT_EQ(arrays.at("<other memory>").firstUses, stack.size());
  EXPECT_EQ(result.workingSetBytes, stack.size() * cacheLineBytes);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRuns, testing::Range(0U, 12U));

TEST_F(Analyses, ASampleEstimatesALargeWorkingSet) {
  constexpr uint64_t lines = 200'000, bytes = lines * 128;
  allocate(1, "a", 1 << 30, 4 * bytes);
  read(1 << 30, lines);
  read(1 << 30, lines);
  finish();
  EXPECT_EQ(result.linePeriod, 4);
  EXPECT_NEAR(result.workingSetBytes, bytes, 0.01 * bytes);
  EXPECT_NEAR(percentile(arrays["a"].reuse, 0.5), lines, 0.1 * lines);
  EXPECT_EQ(arrays["a"].untouchedBytes, 3 * bytes);
  EXPECT_EQ(arrays["a"].granuleBytes, 2);
}

TEST_F(Analyses, AnEndlessLoopIsRefused) { EXPECT_THROW(read(0, UINT64_MAX), std::runtime_error); }

TEST_F(Analyses, ALateKernelFindsWhatWasThereWhenItWasLaunched) {
  allocate(1, "old", 0x1000, 256);
  analyser.onFree(1);
  allocate(2, "new", 0x1080, 512);
  for (const uint64_t notes : {3, 1, 2, 3}) {
    launch.notes = notes;
    read(0x1000, 2);
  }
  finish();
  EXPECT_EQ(arrays["old"].loads.requests, 2);
  EXPECT_EQ(arrays["new"].loads.requests, 3);
  EXPECT_EQ(arrays["<other memory>"].loads.requests, 3);
}

TEST_F(Analyses, APartTakesItsBytesFromTheWholeAlsoAfterAReset) {
  allocate(1, "arena", 0x1000, 1024);
  allocate(2, "part", 0x1100, 256, "part");
  read(0x1000, 8);
  analyser.onReset();
  read(0x1080, 2);
  finish();
  EXPECT_EQ(arrays["arena"].loads.bytes, 128);
  EXPECT_EQ(arrays["arena"].untouchedBytes, 1024 - 256 - 128);
  EXPECT_EQ(arrays["part"].untouchedBytes, 128);
}

TEST_F(Analyses, TimeLeavesOutThePausesBetweenLaunches) {
  allocate(1, "a", 0x10000, 64 * 128);
  for (launch.index = 0; launch.index < 2; ++launch.index, launch.time += 1'000'000)
    for (uint64_t line = 0; line < 64; ++line) {
      trace::Run run{{member(load, 0x10000 + 128 * line, 4)}};
      run.members[0].first.time = launch.time + 4 * line;
      analyser.onRun(run);
    }
  finish();
  EXPECT_EQ(result.sliceTime, 4);
  EXPECT_EQ(result.launches.at(1).slice, 63.25);
  const std::vector<uint64_t> history = expand(arrays["a"].reads.value_or(HeatMap()).history);
  EXPECT_EQ(history.at(10 * addressBands + 10), 128);
  EXPECT_EQ(history.at(73 * addressBands + 10), 128);
  EXPECT_EQ(result.workingSets.at(63), 256);
}

TEST_F(Analyses, ManyAllocationsMakeFewArraysAndLoseNoTraffic) {
  constexpr uint64_t count = 2500;
  for (uint64_t id = 1; id <= count; ++id) {
    allocate(id, "a", 0x1000, 128 + id, "device", 128);
    read(0x1000);
    analyser.onFree(id);
  }
  finish();
  EXPECT_EQ(result.arrays.size(), 1000);
  uint64_t requests = 0, untouched = 0;
  for (const Array &array : result.arrays)
    requests += array.loads.requests, untouched += array.untouchedBytes;
  EXPECT_EQ(requests, count);
  EXPECT_EQ(untouched, count * (count + 1) / 2);
}

} // namespace
} // namespace gpuinst
