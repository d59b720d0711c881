// Decodes a trace, and prints each kernel's launches and thread accesses. Exits with 1 unless every
// line's requests and sectors are those that policy `memory` counted in the same run.
#include "bench/Results.h"
#include "report/ProfileJson.h"

#include <fmt/format.h>
#include <gpuinst/trace.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

using namespace gpuinst;

namespace {

constexpr uint64_t sectorBytes = 32;

unsigned sectorsOf(const trace::Access &access, uint64_t shift) {
  std::array<uint64_t, 32> sectors;
  auto end = sectors.begin();
  for (uint32_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1)
    *end++ = (access.addresses[std::countr_zero(lanes)] + shift) / sectorBytes;
  if (!std::is_sorted(sectors.begin(), end))
    std::sort(sectors.begin(), end);
  return std::unique(sectors.begin(), end) - sectors.begin();
}

struct Cost {
  uint64_t requests = 0, sectors = 0;
};

struct Decoded {
  uint64_t launches = 0, threadAccesses = 0;
  std::vector<std::pair<trace::Site, Cost>> sites; ///< By index.
};

struct Counter : trace::Listener {
  void onLaunch(const trace::Launch &launch) override { ++kernels[launch.kernel].launches; }

  void onRun(const trace::Run &run) override {
    Decoded &kernel = kernels[run.members.front().first.launch->kernel];
    for (const auto &[first, step] : run.members) {
      kernel.threadAccesses += run.trips * std::popcount(first.lanes);
      kernel.sites.resize(std::max<size_t>(kernel.sites.size(), first.site->index + 1));
      auto &[site, cost] = kernel.sites[first.site->index];
      if (cost.requests == 0)
        site = *first.site;
      cost.requests += run.trips;
      const uint64_t period = sectorBytes / std::gcd(sectorBytes, uint64_t(step));
      for (uint64_t phase = 0; phase < std::min(period, run.trips); ++phase)
        cost.sectors += sectorsOf(first, phase * step) * ((run.trips - phase - 1) / period + 1);
    }
  }

  std::map<std::string, Decoded> kernels;
};

bool agrees(const Kernel &kernel, const Decoded &decoded) {
  using enum Metric;
  // An atomic's sectors follow another rule.
  constexpr Metric requests[] = {GlobalLoadRequests, GlobalStoreRequests, GlobalAtomicRequests},
                   sectors[] = {GlobalLoadSectors, GlobalStoreSectors};
  std::map<std::tuple<std::string, unsigned, Metric>, std::pair<uint64_t, uint64_t>> figures;
  for (const Line &line : kernel.lines)
    for (const Metric metric : {requests[0], requests[1], requests[2], sectors[0], sectors[1]})
      figures[{line.position.file, line.position.line, metric}].first += line.figures[metric];
  for (const auto &[site, cost] : decoded.sites) {
    if (cost.requests == 0 || site.space != trace::Space::Global)
      continue;
    const auto direction = unsigned(site.direction);
    figures[{site.source.file, site.source.line, requests[direction]}].second += cost.requests;
    if (site.direction != trace::Direction::Atomic)
      figures[{site.source.file, site.source.line, sectors[direction]}].second += cost.sectors;
  }
  bool isEqual = kernel.launches == decoded.launches;
  for (const auto &[key, values] : figures)
    if (const auto &[file, line, metric] = key; values.first != values.second) {
      fmt::print(stderr, "{}:{}: {} is {} in the trace, not {}\n", file, line, info(metric).name,
                 values.second, values.first);
      isEqual = false;
    }
  return isEqual;
}

} // namespace

int main(int argc, char **argv) {
  try {
    if (argc != 3)
      throw std::runtime_error("give a trace and its profile, of policies memory and trace");
    Counter counter;
    const trace::Summary summary = trace::read(argv[1], counter);
    const Profile profile = loadProfile(argv[2]);
    bool isRight = summary.isComplete() && !profile.kernels.empty();
    for (const std::string &note : summary.notes)
      fmt::print(stderr, "{}\n", note);
    for (const Kernel &kernel : profile.kernels) {
      const Decoded &decoded = counter.kernels[kernel.name];
      const bool isEqual = agrees(kernel, decoded);
      fmt::print("{} {} {} {}\n", bench::bareName(kernel.name), decoded.launches,
                 decoded.threadAccesses, isEqual ? "equal" : "DIFFERENT");
      isRight &= isEqual;
    }
    return isRight ? 0 : 1;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "sectors: %s\n", error.what());
    return 2;
  }
}
