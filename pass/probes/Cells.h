// Gives the cells of one function's maps their counters, and turns a hook's calls for maps
// into the device runtime's hooks.
#pragma once

#include "pass/emit/Manifest.h"
#include "pass/emit/Point.h"
#include "pass/probes/ProbeSet.h"

namespace gpuinst {

/// Lays the maps out, and describes them to the host.
void addMaps(const ProbeSet &set, Manifest &manifest);

/// The index of the map that a `find` or a `push` names, or of the field that an `update` does.
unsigned subjectOf(const llvm::CallBase &call);

class Cells {
public:
  /// `own` is the function's place.
  Cells(Manifest &manifest, Ledger &ledger, Place own)
      : manifest(manifest), ledger(ledger), own(own) {}

  /// Books `amount` for each of `runs`, with no code.
  void derive(unsigned field, Place site, Quantity runs, uint64_t amount);
  /// Finds the counters that the call will need at this site.
  void reserve(const llvm::CallBase &call, Place site);

  struct Context {
    const CounterHome &home;
    Place site;
    llvm::Value *kernel;   ///< The index of the running kernel's FunctionRecord.
    llvm::Value *isLeader; ///< Set in a warp's hook.
  };
  void lower(llvm::CallBase &call, const Context &context) const;

private:
  /// A site map has cells for each site, and the others one for the function.
  Place placeOf(unsigned field, Place site) const;
  unsigned firstFieldOf(unsigned map) const;
  /// Also lowers a `push`, which has no row to return.
  llvm::Value *lowerFind(llvm::IRBuilder<> &ir, llvm::CallBase &call, const Context &context) const;
  void lowerUpdate(llvm::IRBuilder<> &ir, llvm::CallBase &call, const Context &context) const;

  Manifest &manifest;
  Ledger &ledger;
  Place own;
  /// By placeOf. For a map with a capacity, its first field has the counter of its overflow.
  std::map<Place, Counter> counters;
};

} // namespace gpuinst
