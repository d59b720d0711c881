// Makes the version of a probe's hook for the constants of a site.
#pragma once

#include "pass/probes/Occurrences.h"

#include <llvm/IR/PassManager.h>

#include <map>

namespace gpuinst {

struct Special {
  llvm::Function *body; ///< Null if nothing is left to run.
  /// The constants that each run adds to counters, by field. They are taken out of the body, to be
  /// derived from how often the site runs.
  llvm::SmallVector<std::pair<unsigned, uint64_t>> additions;
  llvm::SmallVector<const llvm::CallBase *> mapCalls;
  bool needsKernel = false; ///< It uses a thread's state, or a kernel's memory for maps.
};

class Specialist {
public:
  Specialist(const ProbeSet &set, llvm::FunctionAnalysisManager &analyses)
      : set(set), analyses(analyses) {}

  const Special &specialize(llvm::Function &hook, const Occurrence::Constants &constants,
                            bool mayDerive);
  /// Erases all that it has made.
  void clear();

private:
  void simplify(llvm::Function &body, bool isAtEnd);
  void takeAdditions(Special &special) const;

  const ProbeSet &set;
  llvm::FunctionAnalysisManager &analyses;
  std::map<std::tuple<llvm::Function *, Occurrence::Constants, bool>, Special> known;
};

} // namespace gpuinst
