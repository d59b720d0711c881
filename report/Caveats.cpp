// Words a profile's title and caveats.
#include "report/Caveats.h"

#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpuinst {

std::string titleOf(const Profile &profile) {
  std::string text = "gpuinst: " + (profile.program.empty() ? "" : profile.program + ", ");
  text += profile.kernels.empty() ? "no kernel was measured"
                                  : counted(profile.kernels.size(), "kernel");
  if (profile.ranks > 1)
    text += " in " + counted(profile.ranks, "rank");
  if (profile.simulated)
    text += ", simulated";
  else if (!profile.devices.empty())
    text += fmt::format(" on {}",
                        fmt::join(std::set(profile.devices.begin(), profile.devices.end()), ", "));
  return text;
}

Caveats caveatsOf(const Profile &profile, std::span<const RankedKernel> ranked,
                  const Sources &sources) {
  Caveats caveats{.warnings = profile.notes};
  if (!profile.complete)
    caveats.warnings.emplace(caveats.warnings.begin(), "This profile is incomplete.");

  size_t inexact = 0, withoutMemory = 0;
  for (const auto &[kernel, total, name, share] : ranked) {
    for (const Unmeasured &operation : kernel->unmeasured) {
      const Line line{operation.position, operation.inlinedAt};
      caveats.unmeasured.push_back(fmt::format("Not measured: {} at {} in {}, {}.", operation.what,
                                               location(sources.shownPosition(line)), name,
                                               counted(operation.requests, "request")));
    }
    inexact += std::ranges::count(kernel->functions, false, &Function::exact) +
               std::ranges::count(kernel->loops, false, &Loop::exact);
    withoutMemory += !kernel->policies.empty() && !kernel->policies.contains(Policy::Memory);
  }
  for (const auto &[name, reason] : profile.skipped)
    caveats.skipped.push_back(fmt::format("Skipped {}: {}", shortName(name), reason));
  if (inexact != 0)
    caveats.remarks.push_back(
        fmt::format("Optimisation hid some calls or trips: the full report marks {} with >=.",
                    counted(inexact, "lower bound")));
  if (withoutMemory != 0)
    caveats.remarks.push_back(
        fmt::format("Memory cost was not measured in {}: add memory to -mllvm -gpuinst-policy.",
                    counted(withoutMemory, "kernel")));
  return caveats;
}

} // namespace gpuinst
