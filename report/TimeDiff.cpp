#include "report/TimeDiff.h"

#include "report/Frames.h"
#include "report/Matching.h"
#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace gpuinst {
namespace {

constexpr size_t mostFrames = 5;

bool isTimed(const Kernel &kernel) { return kernel.timeline && kernel.timeline->usage.time != 0; }

Row timelineRow(const Kernel &before, const Kernel &after) {
  const Timeline &old = *before.timeline, &current = *after.timeline;
  const uint64_t oldTime = percentile(old.launchDurations, 0.5),
                 newTime = percentile(current.launchDurations, 0.5);
  Row row{shortName(after.name), growth(oldTime, newTime),
          duration(oldTime) + " -> " + duration(newTime)};
  for (const auto share : {&Usage::occupancy, &Usage::idleShare, &Usage::tailShare})
    row.push_back(percent((old.usage.*share)()) + " -> " + percent((current.usage.*share)()));
  return row;
}

struct Change {
  std::string name;
  std::array<uint64_t, 2> cycles{};
};

/// Pairs frames by their parents, their names and their order, which an edit that moves lines
/// keeps.
class Changes {
public:
  void add(const Kernel &kernel, size_t side) {
    std::map<std::pair<size_t, std::string>, unsigned> seen;
    for (const std::vector<Frame> *frames : {&kernel.frames, &kernel.regions}) {
      const std::vector<std::optional<uint64_t>> own = selfCycles(*frames);
      std::vector<size_t> found;
      for (const size_t parent : parentsOf(*frames)) {
        const Frame &frame = (*frames)[found.size()];
        const bool isNamed = frame.kind == "function" || frame.kind == "region";
        const std::pair key(parent == found.size() ? SIZE_MAX : found[parent],
                            frame.kind + (isNamed ? label(frame) : ""));
        const size_t index = indices.try_emplace({key, seen[key]++}, changes.size()).first->second;
        changes.resize(indices.size());
        changes[index].name = (frame.kind == "region" ? "region " : "") + label(frame);
        changes[index].cycles[side] =
            own[found.size()].value_or(0) / std::max<uint64_t>(1, kernel.launches);
        found.push_back(index);
      }
    }
  }

  std::vector<Row> table(const std::string &kernel) {
    std::erase_if(changes,
                  [](const Change &change) { return change.cycles[0] == change.cycles[1]; });
    std::ranges::sort(changes, std::greater(), [](const Change &change) {
      return std::abs(double(change.cycles[1]) - change.cycles[0]);
    });
    changes.resize(std::min(changes.size(), mostFrames));
    std::vector<Row> rows{{"Frames of " + kernel, "Change", "Own cycles a launch"}};
    for (const auto &[name, cycles] : changes)
      rows.push_back({name, growth(cycles[0], cycles[1]),
                      abbreviated(cycles[0]) + " -> " + abbreviated(cycles[1])});
    return rows;
  }

private:
  std::map<std::pair<std::pair<size_t, std::string>, unsigned>, size_t> indices;
  std::vector<Change> changes;
};

} // namespace

void addTimeChanges(TextPage &page, const Profile &before, const Profile &after) {
  if (before.simulated || after.simulated)
    return;
  std::vector<Match<Kernel>> matches = matchKernels(before, after);
  std::erase_if(matches, [](const Match<Kernel> &match) { return !match.before || !match.after; });
  std::vector<Row> rows{{"Timeline", "Change", "Median launch", "Occupancy", "SMs idle", "Tail"}};
  for (const auto [old, current] : matches)
    if (isTimed(*old) && isTimed(*current))
      rows.push_back(timelineRow(*old, *current));
  page.table(rows);
  for (const auto [old, current] : matches) {
    if (old->policies != current->policies)
      continue;
    Changes changes;
    changes.add(*old, 0);
    changes.add(*current, 1);
    page.table(changes.table(shortName(current->name)));
  }
}

} // namespace gpuinst
