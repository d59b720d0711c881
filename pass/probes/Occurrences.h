// Where a function's events happen, and what a probe's hook is told of each.
#pragma once

#include "pass/probes/ProbeSet.h"
#include "pass/sites/Sites.h"

#include <llvm/IR/IRBuilder.h>

namespace gpuinst {

struct Occurrence : Site {
  /// What a hook is specialised for: the first fields of abi::Facts.
  using Constants = std::array<uint32_t, probe::abi::constantFacts>;

  bool matches(const ProbeHook &hook) const;
  Constants constants(bool isAfter) const;
  /// Computes the hook's last arguments: the address or way, and the value's words.
  llvm::SmallVector<llvm::Value *> values(llvm::IRBuilder<> &ir, bool isAfter) const;

  probe::abi::Event event;
  const llvm::DILocation *location; ///< Null without debug information.
  /// An event that takes no time happens before this, and not around `at`.
  llvm::Instruction *instant = nullptr;
  uint64_t times = 1;
  bool isLost = false; ///< The optimiser has hidden some that belong here.
  std::optional<Access> access;
  std::array<uint32_t, 3> shape{}; ///< Of a tensor operation.
};

/// Those that share a position are in the order in which they happen.
std::vector<Occurrence> findOccurrences(llvm::Function &function, const Sites &sites,
                                        Places &places);

bool matchesKernel(const ProbeHook &hook, const llvm::Function &kernel);

} // namespace gpuinst
