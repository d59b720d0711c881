#include "pass/probes/Probes.h"

#include "pass/Device.h"
#include "pass/probes/Products.h"
#include "pass/probes/State.h"

#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gpuinst {
namespace {

namespace abi = probe::abi;

void reportUnmeasured(Place place, const Site &site, Planning &planning) {
  planning.plan.ledger.report({place, Metric::UnmeasuredRequests},
                              planning.executions.of(site).warps);
}

void reportLost(const Occurrence &site, Planning &planning) {
  if (!(site.event & abi::anyAccess))
    reportUnmeasured(
        planning.places.annotated(site.place, site.event == abi::LoopTrip
                                                  ? "trips that the optimiser hid from a probe"
                                                  : "calls that the optimiser hid from a probe"),
        site, planning);
  else if (!planning.settings.has(Policy::Memory) && !planning.settings.has(Policy::Trace))
    reportUnmeasured(site.place, site, planning);
}

} // namespace

bool Probes::attachTo(const Function &kernel) const {
  return any_of(set.hooks, [&](const ProbeHook &hook) { return matchesKernel(hook, kernel); });
}

void Probes::link(ArrayRef<Function *> chosen) {
  if (empty())
    return;
  for (const auto [index, function] : enumerate(chosen))
    indices[function] = index;
  for (std::unique_ptr<Module> &probe : set.modules)
    Linker::linkModules(module, std::move(probe));
  addMaps(set, manifest);
  for (GlobalVariable &variable : module.globals())
    if (isState(variable))
      (variable.getSection() == GPUINST_SITE_SECTION ? siteState : threadState)
          .push_back(&variable);
  Type *index = Type::getInt32Ty(module.getContext());
  threadState.push_back(runningKernel =
                            new GlobalVariable(module, index, false, GlobalValue::InternalLinkage,
                                               ConstantInt::get(index, 0)));
}

void Probes::plan(Planning &planning) {
  if (empty())
    return;
  Function &function = planning.structure.function;
  Cells cells(manifest, planning.plan.ledger, planning.places.line(nullptr, function));
  std::vector<Job> jobs;
  for (const Occurrence &site : findOccurrences(function, planning.sites, planning.places)) {
    if (site.isLost) {
      if (any_of(set.hooks, [&](const ProbeHook &hook) { return site.matches(hook); }))
        reportLost(site, planning);
      continue;
    }
    for (const bool isAfter : {false, true})
      for (const ProbeHook &hook : set.hooks)
        if (hook.isAfter == isAfter && site.matches(hook))
          if (std::optional<Job> job = plan(site, hook, planning, cells))
            jobs.push_back(std::move(*job));
  }
  if (jobs.empty())
    return;
  noteProducts(function);
  planning.plan.insertions.emplace_back(
      [this, jobs = std::move(jobs), cells](const CounterHome &home) {
        insert(jobs, cells, home);
      });
}

std::optional<Probes::Job> Probes::plan(const Occurrence &site, const ProbeHook &hook,
                                        Planning &planning, Cells &cells) {
  const Function &function = planning.structure.function;
  Job job{site, &hook};
  bool isFiltered = false;
  if (hook.kernel != "*") {
    for (const Function *kernel : calls.kernelsOf(function))
      if (matchesKernel(hook, *kernel))
        job.kernels.push_back(indexOf(*kernel));
    if (job.kernels.empty() && !calls.isExported(function))
      return std::nullopt;
    isFiltered =
        calls.isExported(function) || job.kernels.size() < calls.kernelsOf(function).size();
    if (!isFiltered)
      job.kernels.clear();
  }
  const bool isOnEdges = hook.isAfter && site.event == abi::Branch;
  job.special = &specialist.specialize(*module.getFunction(hook.name), site.constants(hook.isAfter),
                                       !isFiltered && !isOnEdges && !planning.settings.isPlain);
  if (calls.isExported(function) && job.special->body && (isFiltered || job.special->needsKernel)) {
    reportUnmeasured(planning.places.annotated(
                         site.place, "a hook that needs its thread's state or its kernel, in a "
                                     "function that other files can call"),
                     site, planning);
    return std::nullopt;
  }

  for (const auto &[field, amount] : job.special->additions) {
    const Runs runs = planning.executions.of(site);
    cells.derive(field, site.place, hook.isPerWarp ? runs.warps : runs.threads,
                 amount * site.times);
  }
  for (const CallBase *call : job.special->mapCalls)
    cells.reserve(*call, site.place);
  return job.special->body ? std::optional(std::move(job)) : std::nullopt;
}

void Probes::insert(ArrayRef<Job> jobs, const Cells &cells, const CounterHome &home) {
  // All the hooks after one instruction go before what first followed it, and so keep their order.
  DenseMap<const Instruction *, SmallVector<Instruction *, 1>> following;
  for (const Job &job : jobs) {
    Instruction *at = job.site.at;
    SmallVector<Instruction *, 1> positions{job.site.instant ? job.site.instant : at};
    if (job.hook->isAfter && !job.site.instant) {
      auto [known, isNew] = following.try_emplace(at);
      if (isNew && !at->isTerminator())
        known->second.push_back(at->getNextNode());
      for (unsigned way = 0; isNew && at->isTerminator() && way < at->getNumSuccessors(); ++way)
        known->second.push_back(SplitKnownCriticalEdge(at, way)->getTerminator());
      positions = known->second;
      if (IRBuilder<> ir(positions.front()); isNew && job.site.event == abi::Barrier)
        home.hooks.call(ir, Hook::AwaitBarrier, {});
    }
    for (Instruction *position : positions)
      for (uint64_t time = 0; time < job.site.times; ++time)
        insert(job, *position, cells, home);
  }
  if (!siteState.empty())
    promoteCopies(*jobs.front().site.at->getFunction(), analyses);
}

void Probes::insert(const Job &job, Instruction &before, const Cells &cells,
                    const CounterHome &home) {
  Function &function = *before.getFunction();
  const Special &special = *job.special;
  IRBuilder<> ir(&before);
  if (!job.site.instant)
    ir.SetCurrentDebugLocation(job.site.at->getDebugLoc());
  Value *kernel = nullptr, *guard = job.site.guard;
  if (isKernel(function))
    kernel = ir.getInt32(indexOf(function));
  else if (special.needsKernel || !job.kernels.empty())
    kernel = ir.CreateLoad(ir.getInt32Ty(), runningKernel);
  if (!job.kernels.empty()) {
    Value *isChosen = ir.getFalse();
    for (const unsigned index : job.kernels)
      isChosen = ir.CreateOr(ir.CreateICmpEQ(kernel, ir.getInt32(index)), isChosen);
    guard = guard ? ir.CreateAnd(guard, isChosen) : isChosen;
  }

  // ptxas may leave lanes as a hook's branches parted them, which changes what warps are seen to
  // do.
  if ((guard || special.body->size() > 1 || !special.mapCalls.empty()) &&
      job.site.event != abi::KernelExit) {
    Value *lanes = home.hooks.call(ir, Hook::ActiveLanes, {});
    ir.SetInsertPoint(cast<Instruction>(home.hooks.call(ir, Hook::Rejoin, {lanes})));
  }
  if (guard)
    ir.SetInsertPoint(SplitBlockAndInsertIfThen(guard, ir.GetInsertPoint(), /*Unreachable=*/false));
  Value *isLeader =
      job.hook->isPerWarp && !special.mapCalls.empty()
          ? home.hooks.call(ir, Hook::Leads, {home.hooks.call(ir, Hook::ActiveLanes, {})})
          : nullptr;

  SmallVector<Value *> arguments(abi::constantFacts, ir.getInt32(0));
  arguments.append(
      {ir.getInt32(job.site.place), ir.getInt32(manifest.places.places[job.site.place].line)});
  arguments.append(job.site.values(ir, job.hook->isAfter));
  InlineFunctionInfo inlined;
  InlineFunction(*ir.CreateCall(special.body, arguments), inlined);
  for (CallBase *call : inlined.InlinedCallSites)
    if (isMapCall(*call))
      cells.lower(*call, {home, job.site.place, kernel, isLeader});
  for (GlobalVariable *variable : siteState)
    giveOwnCopy(*variable, function);
}

void Probes::finish(std::vector<Function *> &chosen) {
  if (empty())
    return;
  for (Function *function : chosen)
    restoreProducts(*function);
  specialist.clear();
  for (const ProbeHook &hook : set.hooks)
    module.getFunction(hook.name)->eraseFromParent();
  for (const StringRef name : {findName, updateName, pushName})
    if (Function *declared = module.getFunction(name))
      declared->eraseFromParent();

  const std::vector<WeakTrackingVH> tracked(chosen.begin(), chosen.end());
  carryThroughCalls(
      module, to_vector(concat<GlobalVariable *>(threadState, siteState)),
      [&](GlobalVariable &variable, const Function &kernel) {
        return &variable == runningKernel
                   ? ConstantInt::get(variable.getValueType(), indexOf(kernel))
                   : variable.getInitializer();
      },
      analyses);
  for (auto [function, now] : zip(chosen, tracked))
    function = cast<Function>(now);
}

} // namespace gpuinst
