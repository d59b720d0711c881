// The user's probes: compiled, verified, and taken apart into hooks and maps.
#pragma once

#include "pass/Settings.h"

#include <gpuinst/probe/Abi.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace gpuinst {

/// The events that marks carry through the optimiser.
inline constexpr uint32_t sourceEvents =
    probe::abi::FunctionEntry | probe::abi::FunctionExit | probe::abi::LoopTrip;

// In a loaded hook, maps and fields are known by their indices in the set:
//
//   row = find(map, key);  update(field, row, word);  push(map, words...)
//
// The row is null for a map with no capacity.
inline constexpr llvm::StringLiteral findName = "gpuinst.probe.find",
                                     updateName = "gpuinst.probe.update",
                                     pushName = "gpuinst.probe.push";

struct MapType {
  std::string probe, name;
  probe::abi::MapKind kind;
  uint32_t capacity = 0, rowWords = 0;
  unsigned firstField = 0;
};

struct MapField {
  unsigned map;
  std::string name;
  probe::abi::Rule rule;
  probe::abi::Number type;
  uint32_t offset, bytes; ///< A hash map's cells come after a word for its key.
};

struct ProbeHook {
  std::string name; ///< Of its function, which is an abi::Thunk that calls nothing of the probe's.
  uint32_t events;
  bool isAfter, isPerWarp;
  std::string kernel, function, file;
  uint32_t firstLine, lastLine;
  probe::Space space;
};

struct ProbeSet {
  bool attachesTo(uint32_t events) const {
    return llvm::any_of(hooks, [&](const ProbeHook &hook) { return hook.events & events; });
  }

  /// Their state is in the generic address space, and in the sections that the probe named.
  std::vector<std::unique_ptr<llvm::Module>> modules;
  std::vector<ProbeHook> hooks; ///< In the order of their files and lines. Empty ones are left out.
  std::vector<MapType> maps;
  std::vector<MapField> fields;
};

/// Reports a bad probe as a compile error, and then returns nothing.
std::optional<ProbeSet> loadProbes(const llvm::Module &program, const Settings &settings);

/// Whether it is a GPUINST_THREAD_LOCAL or a GPUINST_SITE_LOCAL.
inline bool isState(const llvm::GlobalVariable &variable) {
  return variable.getSection() == GPUINST_THREAD_SECTION ||
         variable.getSection() == GPUINST_SITE_SECTION;
}

inline bool isCallOf(const llvm::Value &value, llvm::StringRef name) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call && call->getCalledOperand()->getName() == name;
}

inline bool isMapCall(const llvm::Value &value) {
  return isCallOf(value, findName) || isCallOf(value, updateName) || isCallOf(value, pushName);
}

} // namespace gpuinst
