#include "pass/plan/Entries.h"

#include "pass/Device.h"

using namespace llvm;

namespace gpuinst {

DenseMap<const Function *, unsigned> orderByEntries(std::vector<Function *> &functions,
                                                    const Calls &calls) {
  // A shared function may fail to learn its kernel, and its other counts would then part from
  // these.
  auto rest = std::ranges::partition(functions, [&](const Function *function) {
                return isKernel(*function) || calls.isShared(*function) || function->hasOptNone();
              }).begin();
  DenseSet<const Function *> placed(functions.begin(), rest);
  auto isCounted = [&](const Use &use) {
    const auto *call = dyn_cast<CallInst>(use.getUser());
    return call && call->isCallee(&use) && placed.contains(call->getFunction());
  };
  DenseMap<const Function *, unsigned> derived;
  for (;;) {
    const auto waiting = std::partition(rest, functions.end(), [&](const Function *function) {
      return all_of(function->uses(), isCounted);
    });
    if (waiting == rest)
      return derived;
    for (; rest != waiting; ++rest) {
      placed.insert(*rest);
      derived[*rest] = rest - functions.begin();
    }
  }
}

} // namespace gpuinst
