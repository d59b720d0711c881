// Runs all analyses of a trace in one pass over it, in bounded memory.
#pragma once

#include "report/Arrays.h"

#include <gpuinst/trace.h>

#include <memory>

namespace gpuinst {

class Analyser : public trace::Listener {
public:
  Analyser();
  ~Analyser() override;

  void onRun(const trace::Run &run) override;
  void onAllocation(const trace::Allocation &allocation) override;
  void onFree(uint64_t id) override;
  void onReset() override;

  /// Starts afresh, as a reset does.
  TraceAnalysis take();

private:
  class Pass;
  std::unique_ptr<class Regions> regions;
  std::unique_ptr<Pass> pass;
};

} // namespace gpuinst
