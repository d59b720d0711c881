// The policies' parts of the pass. Each plans the gauges for one function, and names the figures.
#pragma once

#include "pass/Settings.h"
#include "pass/emit/EventTypes.h"
#include "pass/plan/Executions.h"
#include "pass/source/Frames.h"
#include "pass/source/Scopes.h"

namespace gpuinst {

struct Planning {
  const Sites &sites;
  Structure &structure;
  Executions &executions;
  Plan &plan;
  Places &places;
  const Settings &settings;
  llvm::FunctionAnalysisManager &analyses;
  Frames &frames;
  EventTypes &events;
};

void planCount(Planning &planning);
void planMemory(Planning &planning);
void planPrefetch(Planning &planning);
void planLatency(Planning &planning);
void planTimeline(Planning &planning);
void planCalls(Planning &planning);
void planTrace(Planning &planning);
/// Counts the operations whose addresses cannot be known.
void reportUnseen(Planning &planning);
/// Regions are timed under every policy.
void planRegions(Planning &planning, llvm::ArrayRef<ScopeBorder> borders);

inline void planPolicy(Policy policy, Planning &planning) {
  switch (policy) {
  case Policy::Count:
    return planCount(planning);
  case Policy::Memory:
    return planMemory(planning);
  case Policy::Prefetch:
    return planPrefetch(planning);
  case Policy::Latency:
    return planLatency(planning);
  case Policy::Timeline:
    return planTimeline(planning);
  case Policy::Calls:
    return planCalls(planning);
  case Policy::Trace:
    return planTrace(planning);
  }
}

} // namespace gpuinst
