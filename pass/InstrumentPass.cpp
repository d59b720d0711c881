// For each function: find its sites, let the policies plan gauges, place those, and emit them.
#include "pass/InstrumentPass.h"

#include "pass/Device.h"
#include "pass/emit/Emitter.h"
#include "pass/emit/Manifest.h"
#include "pass/emit/Point.h"
#include "pass/emit/Versions.h"
#include "pass/host/Allocations.h"
#include "pass/machine/Lowering.h"
#include "pass/machine/RegisterCaps.h"
#include "pass/machine/Unrolling.h"
#include "pass/plan/Entries.h"
#include "pass/policies/Policies.h"
#include "pass/prefetch/Insertion.h"
#include "pass/probes/Probes.h"
#include "pass/source/Selection.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/DCE.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// Rows for the kernels of other modules that call one function.
constexpr unsigned foreignRows = 16;
constexpr unsigned launchTableWords = (sizeof(LaunchTable) + shapeSlots * sizeof(ShapeSlot)) / 8;

class Instrumenter {
public:
  Instrumenter(Module &module, FunctionAnalysisManager &analyses, const Settings &settings,
               ProbeSet probeSet)
      : module(module), analyses(analyses), settings(settings), selection(module, settings),
        paths(settings.has(Policy::Calls) ? separateCallPaths(module, selection) : CallPaths()),
        calls(module), manifest(module, settings.policies, paths),
        frames(module, selection, paths, manifest.places),
        probes(std::move(probeSet), module, calls, manifest, analyses) {}

  void run(unsigned level) {
    if (settings.prefetch)
      prefetch(level);
    if (settings.policies == 0 && probes.empty())
      return eraseAllMarks();
    manifest.header.samplePeriod = settings.samplePeriod;
    std::vector<Function *> chosen;
    for (Function &function : module)
      if (!function.isDeclaration() && isMeasured(function)) {
        splitAtExits(function, calls);
        analyses.invalidate(function, PreservedAnalyses::none());
        lowerToMachine(function, analyses);
        chosen.push_back(&function);
      }
    // A function finds its row of a CPU stack in its kernel's table, which has to be laid out.
    if (settings.has(Policy::Calls))
      std::ranges::partition(chosen, [](const Function *f) { return isKernel(*f); });
    else if (!settings.isPlain && (settings.has(Policy::Count) || settings.has(Policy::Memory)))
      derivedEntries = orderByEntries(chosen, calls);
    kernels = count_if(chosen, [](const Function *f) { return isKernel(*f); });
    if (!chosen.empty())
      learnPlainBuild(level);

    Hooks hooks(module);
    probes.link(chosen);
    for (Function *function : chosen)
      instrument(*function, hooks);
    eraseAllMarks();
    for (const Selection::Skip &skip : selection.skips())
      manifest.skip(skip.name, skip.reason);

    GlobalVariable &storage = manifest.defineStorage(module);
    hooks.finish(storage, manifest.header.tableWords, manifest.header.counterWords, analyses);
    probes.finish(chosen);
    for (auto [function, record] : zip(chosen, manifest.functions))
      record.instructions = function->getInstructionCount();
    manifest.defineManifest(module);
    if (settings.has(Policy::Trace))
      listVariables(module);
  }

private:
  void prefetch(unsigned level) {
    learnPlainBuild(level);
    for (const Function *changed :
         insertPrefetches(module, *settings.prefetch, selection, calls, analyses))
      for (const Function *kernel : calls.kernelsOf(*changed))
        if (const std::optional<KernelResources> resources = caps.plainResources(*kernel))
          RegisterCaps::cap(*module.getFunction(kernel->getName()), *resources);
  }

  void eraseAllMarks() {
    for (Function &function : module)
      eraseMarks(function);
    eraseMarkTable(module);
    eraseScopes(module);
  }

  bool isMeasured(const Function &function) const {
    return calls.isExported(function) || any_of(calls.kernelsOf(function), [&](const Function *k) {
             return selection.measuresKernel(*k) && (settings.policies != 0 || probes.attachTo(*k));
           });
  }

  void learnPlainBuild(unsigned level) {
    if (Error error = buildPlain(module, level).moveInto(plain))
      module.getContext().diagnose(DiagnosticInfoGeneric(
          "gpuinst: cannot assemble the plain kernels, so registers are not capped and "
          "accesses are counted unmerged: " +
              toString(std::move(error)),
          DS_Warning));
  }

  void instrument(Function &function, Hooks &hooks) {
    const std::vector<ScopeBorder> borders = takeScopeBorders(function, selection);
    const Sites sites = findSites(function, plain.accesses, selection, manifest.places);
    remarkOnUnseen(function, sites);
    eraseMarks(function);
    const unsigned plainInstructions = function.getInstructionCount();

    keepLoopsRolled(analyses.getResult<LoopAnalysis>(function), plain.accesses);
    Structure structure(function, analyses, calls, settings.isPlain);
    // A trace lists the requests in the order of the instrumented run, and the figures agree with
    // it.
    if (!settings.has(Policy::Trace))
      structure.cascades = findCascades(analyses.getResult<LoopAnalysis>(function), plain.accesses);
    Plan plan;
    Executions executions(structure, plan, manifest.places,
                          isKernel(function) || derivedEntries.contains(&function));
    planCallees(function, executions, plan.ledger);
    Planning planning{sites,    structure, executions, plan,           manifest.places,
                      settings, analyses,  frames,     manifest.events};
    for (const PolicyInfo &policy : policyTable)
      if (settings.has(policy.policy))
        planPolicy(policy.policy, planning);
    planRegions(planning, borders);
    probes.plan(planning);

    const bool isShared = calls.isShared(function);
    const unsigned owners =
        calls.kernelsOf(function).size() + (calls.isExported(function) ? foreignRows : 0);
    const unsigned rows = isShared ? owners + 1 : settings.has(Policy::Calls) ? stackRows : 1;
    FunctionRecord &record = manifest.add(
        function, plan.ledger, rows, isKernel(function) ? launchTableWords : isShared * owners);
    record.kernelId = isShared ? 0 : kernelId(*calls.kernelsOf(function).front());
    record.plainInstructions = plainInstructions;

    unsigned spareRegisters = 8;
    if (const std::optional<KernelResources> resources = caps.plainResources(function)) {
      record.plainRegisters = resources->registers;
      record.plainStackBytes = resources->stackBytes;
      record.plainSpillBytes = resources->spillBytes;
      spareRegisters = RegisterCaps::cap(function, *resources) - resources->registers;
    }

    const Placement placement = place(plan, structure, Repetition(structure, analyses, calls),
                                      std::min(2 + spareRegisters / 4, 8U));
    Value *row = nullptr;
    emitPlan(plan, placement, structure, hooks,
             [&](IRBuilder<> &ir) { return row = emitEntry(ir, function, record, hooks); });
    for (const auto &insert : plan.insertions)
      insert({.hooks = hooks, .row = row, .table = record.table});
    if (isKernel(function) && !settings.isPlain)
      copyForUsualBlocks(function, plainInstructions, kernels, hooks);
    caps.limitOwn(function);
    // The hooks write memory and need the warp together, whatever the function did before.
    function.removeFnAttr(Attribute::Memory);
    function.removeFnAttr(Attribute::NoSync);
    function.setConvergent();
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallBase>(user))
        call->removeFnAttr(Attribute::Memory);
    analyses.invalidate(function, PreservedAnalyses::none());
    // Most addresses that were written out for the sites go unused, and the code generator's
    // strength reduction takes quadratic time over them.
    if (!function.hasOptNone())
      analyses.invalidate(function, DCEPass().run(function, analyses));
  }

  void planCallees(Function &function, Executions &executions, Ledger &ledger) const {
    for (Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallInst>(&instruction))
        if (const auto callee = derivedEntries.find(call->getCalledFunction());
            callee != derivedEntries.end()) {
          const Runs runs = executions.of(*instruction.getParent());
          ledger.call(callee->second, runs.warps, runs.threads);
        }
  }

  Value *emitEntry(IRBuilder<> &ir, const Function &function, const FunctionRecord &record,
                   Hooks &hooks) const {
    Value *table = ir.getInt32(record.table), *first = ir.getInt32(record.firstCounter);
    auto firstOf = [&](Value *row) {
      return ir.CreateAdd(first, ir.CreateMul(row, ir.getInt32(record.counters)));
    };
    if (record.kernelId != 0 && record.rows > 1) {
      const auto kernel = find_if(manifest.functions, [&](const FunctionRecord &other) {
        return other.isKernel && other.kernelId == record.kernelId;
      });
      first = firstOf(hooks.call(ir, Hook::StackRow, {ir.getInt32(kernel->table)}));
    }
    if (record.isKernel) {
      hooks.call(ir, Hook::Launch, {table, first});
      if (calls.callsShared(function))
        hooks.call(ir, Hook::Announce, {ir.getInt32(record.kernelId)});
    }
    if (record.kernelId != 0 || record.counters == 0)
      return first;
    return firstOf(hooks.call(ir, Hook::ClaimRow, {table, ir.getInt32(record.rows)}));
  }

  static void remarkOnUnseen(const Function &function, const Sites &sites) {
    OptimizationRemarkEmitter remarks(&function, nullptr);
    for (const Unseen &site : sites.unseen)
      remarks.emit([&] {
        return OptimizationRemarkMissed("gpuinst", "Unmeasured", site.at)
               << "counted, but its memory cost cannot be measured: " << site.what;
      });
  }

  Module &module;
  FunctionAnalysisManager &analyses;
  const Settings &settings;
  const Selection selection;
  const CallPaths paths;
  const Calls calls;
  Manifest manifest;
  Frames frames;
  Probes probes;
  PlainBuild plain;
  size_t kernels = 0;
  DenseMap<const Function *, unsigned> derivedEntries;
  const RegisterCaps caps{plain, calls};
};

} // namespace

PreservedAnalyses InstrumentPass::run(Module &module, ModuleAnalysisManager &analyses) const {
  if (!isDeviceModule(module) || isInstrumented(module))
    return PreservedAnalyses::all();
  setInstrumented(module);
  markMovedCalls(module);
  const std::optional<Settings> settings = readSettings(module.getContext());
  if (std::optional<ProbeSet> probes = settings ? loadProbes(module, *settings) : std::nullopt)
    Instrumenter(module,
                 analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager(),
                 *settings, std::move(*probes))
        .run(level);
  return PreservedAnalyses::none();
}

} // namespace gpuinst
