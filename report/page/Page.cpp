// Gathers the page's data.
#include "report/page/Page.h"

#include "report/Caveats.h"
#include "report/Derived.h"
#include "report/page/Assets.h"
#include "report/page/Data.h"

namespace gpuinst {
namespace {

Json kernelData(const RankedKernel &entry, Listings &listings, Sources &sources) {
  const Kernel &kernel = *entry.kernel;
  Json costs = Json::array({entry.shareOfWork, kernel.launches}), policies = Json::array();
  appendCosts(costs, kernel, entry.total);
  for (const Policy policy : kernel.policies)
    policies.push_back(info(policy).name);
  Json data;
  data["name"] = entry.name;
  data["fullName"] = kernel.name;
  data["policies"] = std::move(policies);
  data["costs"] = std::move(costs);
  data["launches"] = launchShapes(kernel);
  data["files"] = listings.linesOf(kernel);
  data["functions"] = functionTable(kernel);
  data["loops"] = loopTable(kernel);
  addTimeline(data, kernel);
  addSpreads(data, kernel, sources);
  addLoads(data, entry, sources);
  addMaps(data, entry, sources);
  return data;
}

} // namespace

void appendCosts(Json &row, const Kernel &kernel, const Figures &figures) {
  for (const MemoryCost &cost : memoryCosts)
    row.push_back(kernel.policies.contains(Policy::Memory) ? Json(cost.of(figures)) : Json());
  row.push_back(orNull(activeLaneShare(figures)));
}

std::string renderPage(const Profile &profile) {
  Sources sources(profile);
  Listings listings(sources);
  const std::vector<RankedKernel> ranked = rank(profile);
  const Caveats caveats = caveatsOf(profile, ranked, sources);

  Json data;
  data["title"] = titleOf(profile);
  data["simulated"] = profile.simulated;
  data["warnings"] = caveats.warnings;
  data["caveats"] = Json::array({caveats.remarks, caveats.unmeasured, caveats.skipped});
  data["costHeadings"] = withCostHeadings({});
  data["findings"] = findingsData(profile, ranked, sources);
  Json &kernels = data["kernels"] = Json::array();
  for (const RankedKernel &entry : ranked)
    kernels.push_back(kernelData(entry, listings, sources));
  data["files"] = listings.files();
  data["flames"] = flamesData(profile);
  data["rooflines"] = rooflinesData(ranked);
  data["trace"] = traceData(profile, sources);
  data["disturbance"] = disturbanceTable(ranked);
  data["nvcc"] = nvccTable(ranked);
  data["balance"] = balanceTable(ranked, profile.ranks);
  return pageAround(data.dump(-1, ' ', false, Json::error_handler_t::replace));
}

} // namespace gpuinst
