// The types of event that a module sends through the channel, for its manifest.
#pragma once

#include <gpuinst/Records.h>

#include <vector>

namespace gpuinst {

struct EventTypes {
  /// These return the type's number in the module.
  uint32_t add(const EventRecord &record) {
    types.push_back(record);
    return types.size() - 1;
  }
  uint32_t add(uint32_t kind, const std::vector<SiteRecord> &accesses) {
    const EventRecord record{kind, uint32_t(sites.size()), uint32_t(accesses.size())};
    sites.insert(sites.end(), accesses.begin(), accesses.end());
    return add(record);
  }

  std::vector<EventRecord> types;
  std::vector<SiteRecord> sites;
};

} // namespace gpuinst
