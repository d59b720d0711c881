#include "report/Simulated.h"

namespace gpuinst {
namespace {

using enum Metric;

void erase(std::vector<Frame> &frames) {
  for (Frame &frame : frames) {
    frame.cycles.reset();
    if (frame.kind == "region")
      frame.histogram.clear();
  }
}

void erase(Kernel &kernel) {
  for (Load &load : kernel.loads) {
    load.latency = {};
    for (const Metric metric :
         {LatencyCycles, L2Cycles, MissedSamples, MissedCycles, TimedIterations, IterationCycles})
      load.figures[metric] = 0;
  }
  for (Prefetch &prefetch : kernel.prefetches)
    for (const Metric metric : {TimelyLines, LateLines, EvictedLines, LeadSamples, LeadCycles})
      prefetch.figures[metric] = 0;
  erase(kernel.frames);
  erase(kernel.regions);
  for (Caller &caller : kernel.callers)
    erase(caller.frames);
  kernel.hookCycles.reset();
  if (kernel.timeline)
    kernel.timeline = Timeline{{kernel.timeline->usage.launches, kernel.timeline->usage.warps}};
}

} // namespace

void eraseTimes(Profile &profile) {
  profile.hostLaunches.clear();
  for (Kernel &kernel : profile.kernels)
    erase(kernel);
  if (profile.trace)
    profile.trace->sliceTime.reset();
}

} // namespace gpuinst
