// Attaches the probes' hooks to the program.
//
// A hook is specialised for each site, and what is left of it is inlined there. Where it only adds
// constants to counters nothing is left: its figures are derived as those of policy `count` are.
#pragma once

#include "pass/policies/Policies.h"
#include "pass/probes/Cells.h"
#include "pass/probes/Specialist.h"

namespace gpuinst {

class Probes {
public:
  Probes(ProbeSet set, llvm::Module &module, const Calls &calls, Manifest &manifest,
         llvm::FunctionAnalysisManager &analyses)
      : set(std::move(set)), module(module), calls(calls), manifest(manifest), analyses(analyses),
        specialist(this->set, analyses) {}

  bool empty() const { return set.hooks.empty(); }
  bool attachTo(const llvm::Function &kernel) const;

  /// Brings the probes into the module. `chosen` is in the order of the manifest's functions.
  void link(llvm::ArrayRef<llvm::Function *> chosen);
  void plan(Planning &planning);
  /// Once all hooks are inlined. It may replace functions.
  void finish(std::vector<llvm::Function *> &chosen);

private:
  /// One hook at one site.
  struct Job {
    Occurrence site;
    const ProbeHook *hook;
    const Special *special;
    /// Where the hook is for only some of the kernels that run the function: their indices.
    llvm::SmallVector<unsigned, 1> kernels;
  };

  std::optional<Job> plan(const Occurrence &site, const ProbeHook &hook, Planning &planning,
                          Cells &cells);
  void insert(llvm::ArrayRef<Job> jobs, const Cells &cells, const CounterHome &home);
  void insert(const Job &job, llvm::Instruction &before, const Cells &cells,
              const CounterHome &home);
  unsigned indexOf(const llvm::Function &kernel) const {
    return indices.lookup_or(&kernel, indices.size());
  }

  ProbeSet set;
  llvm::Module &module;
  const Calls &calls;
  Manifest &manifest;
  llvm::FunctionAnalysisManager &analyses;
  Specialist specialist;
  llvm::DenseMap<const llvm::Function *, unsigned> indices;
  llvm::SmallVector<llvm::GlobalVariable *> threadState, siteState;
  /// State that tells a called function the index of its kernel.
  llvm::GlobalVariable *runningKernel = nullptr;
};

} // namespace gpuinst
