#include "arrays/Regions.h"

#include <algorithm>

namespace gpuinst {
namespace {

constexpr size_t mostFreed = 1024;

} // namespace

void Regions::add(const trace::Allocation &allocation) {
  auto region = std::make_unique<Region>(Region{allocation, notes});
  if (const auto known = byId.find(allocation.id); known != byId.end()) {
    Region &old = *known->second;
    Layer &layer = old.isPart() ? parts : wholes;
    // A new name also holds for earlier launches, unless those have been booked under the old one.
    if (!old.entry && old.begin() == region->begin() && old.end() == region->end() &&
        old.isPart() == region->isPart()) {
      old.allocation = allocation;
      ++notes;
      return;
    }
    bury(layer, layer.find(old.begin()));
  }
  if (region->begin() < region->end()) {
    Layer &layer = region->isPart() ? parts : wholes;
    auto next = layer.lower_bound(region->begin());
    if (next != layer.begin() && std::prev(next)->second->end() > region->begin())
      --next;
    while (next != layer.end() && next->first < region->end())
      next = bury(layer, next);
    byId[allocation.id] = region.get();
    layer[allocation.address] = std::move(region);
  }
  ++notes;
}

void Regions::free(uint64_t id) {
  if (const auto known = byId.find(id); known != byId.end()) {
    Layer &layer = known->second->isPart() ? parts : wholes;
    bury(layer, layer.find(known->second->begin()));
  }
  ++notes;
}

Regions::Layer::iterator Regions::bury(Layer &layer, Layer::iterator region) {
  region->second->died = notes;
  byId.erase(region->second->allocation.id);
  freed.push_back(std::move(region->second));
  forgetFreed([&] { return freed.size() > mostFreed; });
  return layer.erase(region);
}

void Regions::forgetFreed(const std::function<bool()> &isNeeded) {
  for (; !freed.empty() && isNeeded(); freed.pop_front())
    forgotten(*freed.front());
}

void Regions::forEachLive(const std::function<void(Region &)> &action) {
  for (const auto &[id, region] : byId)
    action(*region);
}

/// Lays the region over what was found so far.
void Regions::narrow(Span &span, uint64_t address, Region &region) {
  if (address < region.begin()) {
    span.end = std::min(span.end, region.begin());
  } else if (address >= region.end()) {
    span.begin = std::max(span.begin, region.end());
  } else {
    span = {&region, std::max(span.begin, region.begin()), std::min(span.end, region.end())};
  }
}

Span Regions::findIn(const Layer &layer, uint64_t address) {
  Span span;
  const auto next = layer.upper_bound(address);
  if (next != layer.end())
    span.end = next->first;
  if (next != layer.begin())
    narrow(span, address, *std::prev(next)->second);
  return span;
}

Region *Regions::wholeAt(uint64_t address) const { return findIn(wholes, address).region; }

Span Regions::find(uint64_t address, const trace::Launch &launch) const {
  Span span = findIn(wholes, address);
  const auto addFreed = [&](bool isPart) {
    for (auto next = freed.rbegin(); next != freed.rend() && (*next)->died >= launch.notes; ++next)
      if ((*next)->born < launch.notes && (*next)->isPart() == isPart)
        narrow(span, address, **next);
  };
  addFreed(false);
  if (!parts.empty()) {
    const Span part = findIn(parts, address);
    span = {part.region && part.region->born < launch.notes ? part.region : span.region,
            std::max(span.begin, part.begin), std::min(span.end, part.end)};
  }
  addFreed(true);
  return span;
}

} // namespace gpuinst
