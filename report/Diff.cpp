// Shows what changed between two profiles, and judges it.
#include "report/Diff.h"

#include "report/ArrayTables.h"
#include "report/Derived.h"
#include "report/LoadTables.h"
#include "report/Matching.h"
#include "report/TimeDiff.h"
#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpuinst {
namespace {

constexpr size_t mostKernelsWithLines = 10, mostLines = 5;

/// A kernel, a line or the whole program in both profiles. It costs nothing where it is absent.
struct Change {
  std::string name;
  Figures before, after;
  uint64_t launchesBefore = 0, launchesAfter = 0;
  Match<Kernel> kernels;

  double size() const { return std::abs(work(after) - work(before)); }
};

void sortBySize(std::vector<Change> &changes) {
  std::ranges::sort(changes, {}, [](const Change &change) {
    return std::pair(-change.size(), std::string_view(change.name));
  });
}

Row withTransitions(Row row, const Change &change) {
  for (const MemoryCost &cost : memoryCosts)
    row.push_back(transition(cost.of(change.before), cost.of(change.after)));
  return row;
}

Row withHeadings(Row row) {
  for (const MemoryCost &cost : memoryCosts)
    row.emplace_back(cost.heading);
  return row;
}

std::vector<Change> kernelChanges(const Profile &before, const Profile &after) {
  std::vector<Change> changes;
  for (const Match<Kernel> &match : matchKernels(before, after)) {
    Change &change = changes.emplace_back(Change{
        .name = shortName((match.after ? match.after : match.before)->name), .kernels = match});
    if (match.before) {
      change.before = totals(*match.before);
      change.launchesBefore = match.before->launches;
    }
    if (match.after) {
      change.after = totals(*match.after);
      change.launchesAfter = match.after->launches;
    }
  }
  return changes;
}

Change wholeProgram(const std::vector<Change> &kernels) {
  Change whole{.name = "the whole program"};
  for (const Change &change : kernels) {
    accumulate(whole.before, change.before);
    accumulate(whole.after, change.after);
    whole.launchesBefore += change.launchesBefore;
    whole.launchesAfter += change.launchesAfter;
  }
  return whole;
}

/// Why the profiles cannot be compared figure for figure, or nothing.
std::string obstacle(const Profile &before, const Profile &after,
                     const std::vector<Change> &kernels) {
  for (const auto &[profile, age] : {std::pair(&before, "old"), std::pair(&after, "new")}) {
    if (!profile->complete)
      return fmt::format("the {} profile is incomplete", age);
    if (profile->kernels.empty())
      return fmt::format("the {} profile has no kernels", age);
  }
  std::set<std::string_view> skipped;
  for (const Skipped &entry : after.skipped)
    skipped.insert(entry.name);
  for (const Change &change : kernels) {
    const auto [old, current] = change.kernels;
    if (old && current && old->policies != current->policies)
      return change.name + " was measured with different policies";
    if (current && !current->policies.contains(Policy::Count) &&
        !current->policies.contains(Policy::Memory))
      return change.name + " has no work to compare, without policy count or memory";
    if (!current && skipped.contains(old->name))
      return change.name + " is skipped in the new profile";
  }
  return {};
}

void lineTable(const Change &kernel, const Sources &oldSources, const Sources &newSources,
               TextPage &page) {
  const std::vector<Line> oldLines = accessLines(*kernel.kernels.before, oldSources),
                          newLines = accessLines(*kernel.kernels.after, newSources);
  std::vector<Change> changes;
  for (const auto [old, current] : matchLines(oldLines, newLines)) {
    Change change{.name = location((current ? current : old)->position),
                  .before = old ? old->figures : Figures(),
                  .after = current ? current->figures : Figures()};
    if (!old || !current)
      change.name += old ? " (gone)" : " (new)";
    else if (old->position.line != current->position.line)
      change.name += fmt::format(" (was {})", old->position.line);
    if (std::ranges::any_of(memoryCosts, [&](const MemoryCost &cost) {
          return cost.of(change.before) != cost.of(change.after);
        }))
      changes.push_back(std::move(change));
  }
  sortBySize(changes);
  std::vector<Row> rows{withHeadings({"Lines of " + kernel.name})};
  for (size_t index = 0; index < std::min(changes.size(), mostLines); ++index)
    rows.push_back(withTransitions({changes[index].name}, changes[index]));
  page.table(rows);
  if (changes.size() > mostLines)
    page.paragraph(counted(changes.size() - mostLines, "more line") + " changed less.");
}

/// Returns whether the gate failed.
bool judge(const std::vector<Change> &changes, double limit, TextPage &page) {
  bool failed = false;
  for (const Change &change : changes) {
    // A new kernel may be an old one renamed, so it counts only towards the whole program.
    if (change.kernels.after && !change.kernels.before)
      continue;
    for (const auto &[what, measure] :
         {std::pair("memory traffic", &traffic), std::pair("work", &work)}) {
      const double before = measure(change.before), after = measure(change.after);
      if (100 * (after - before) > limit * before) {
        page.paragraph(fmt::format("Gate failed: the {} of {} grew by more than {}% ({}).", what,
                                   change.name, limit, growth(before, after)),
                       Style::Warning);
        failed = true;
        break;
      }
    }
  }
  if (!failed)
    page.paragraph(fmt::format("Gate passed: nothing grew by more than {}%.", limit));
  return failed;
}

} // namespace

Diff compare(const Profile &before, const Profile &after, std::optional<double> failAbovePercent,
             const TextOptions &options) {
  TextPage page(options);
  std::vector<Change> changes = kernelChanges(before, after);
  if (const std::string reason = obstacle(before, after, changes); !reason.empty()) {
    if (failAbovePercent)
      throw std::runtime_error("cannot apply the gate: " + reason);
    page.paragraph("Compare with care: " + reason + ".", Style::Warning);
  }
  if (before.simulated != after.simulated)
    page.paragraph("Only one of the profiles is simulated.", Style::Warning);

  const Change whole = wholeProgram(changes);
  const size_t unchanged = std::erase_if(changes, [](const Change &change) {
    return change.before == change.after && change.launchesBefore == change.launchesAfter;
  });
  sortBySize(changes);
  const size_t changed = changes.size();
  if (changed != 0 && changed + unchanged > 1)
    changes.push_back(whole);

  std::vector<Row> rows{withHeadings({"Kernel", "Work", "Launches"})};
  for (const Change &change : changes)
    rows.push_back(withTransitions({change.name, growth(work(change.before), work(change.after)),
                                    transition(change.launchesBefore, change.launchesAfter)},
                                   change));
  page.table(rows);

  const Sources oldSources(before), newSources(after);
  for (size_t index = 0; index < std::min(changed, mostKernelsWithLines); ++index)
    if (changes[index].kernels.before && changes[index].kernels.after)
      lineTable(changes[index], oldSources, newSources, page);
  page.paragraph(fmt::format("{} changed, {} did not.", counted(changed, "kernel"), unchanged));
  for (const auto [old, current] : matchKernels(before, after))
    if (old && current)
      page.table(loadChangeTable(*old, *current, newSources));
  addTimeChanges(page, before, after);
  if (before.trace && after.trace)
    page.table(arrayChangeTable(*before.trace, *after.trace));

  const bool gateFailed = failAbovePercent && judge(changes, *failAbovePercent, page);
  return {page.take(), gateFailed};
}

} // namespace gpuinst
