// Policy `trace`: sorts the accesses into events.
//
// The accesses of a block go out together at its end. Those that a counted loop makes on every
// trip, at addresses with a uniform step, go out once before it, as a run.
#include "pass/policies/Trace.h"

#include "pass/Device.h"
#include "pass/plan/Addresses.h"
#include "pass/plan/Strides.h"
#include "pass/policies/Policies.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// A value takes up to 33 words, and two registers while its event is written.
constexpr size_t mostValues = 17, mostValuesInPlace = 8, mostSites = 64;
static_assert((mostValues + 1) * 33 <= mostEventWords);

struct Member {
  const Access *access;
  const SCEV *expression;
  std::optional<Stride> stride;
};

/// Fills one event, and starts another when it is full.
class EventPlanner {
public:
  EventPlanner(Planning &planning, SCEVExpander &expander, std::vector<TracedEvent> &events,
               const Loop *run, Instruction &position, Value *guard)
      : planning(planning), structure(planning.structure), evolution(structure.evolution),
        expander(expander), events(events), run(run), event{&position, guard} {
    if (!run)
      return;
    const SCEV *last = structure.shapeOf(*run).lastTrip;
    event.lastTrip = expand(evolution.getNoopOrZeroExtend(last, word()));
    event.tripSpread = structure.mayDiverge(*run->getLoopLatch()) ? spreadAny : spreadNone;
  }

  void add(const Member &member) {
    if (sites.size() == mostSites ||
        event.values.size() + (run ? 2 : 1) > (run ? mostValues : mostValuesInPlace))
      finish();
    const Access &access = *member.access;
    SiteRecord &site = sites.emplace_back(SiteRecord{
        access.place, access.width, uint32_t(access.direction), access.space == Space::Shared});
    ++shares[{access.place, Metric::UntracedRequests}];
    planAddress(member, site);
    if (run)
      planStep(member.stride->wholeStep(evolution), site);
  }

  void finish() {
    event.type = planning.events.add(run ? runEvent : accessEvent, sites);
    event.dropped = planning.plan.ledger.counterFor(std::exchange(shares, {}));
    events.push_back(event);
    event.values.clear();
    sites.clear();
    known.clear();
    steps.clear();
  }

private:
  /// An address that the event holds.
  struct Known {
    const SCEV *expression;
    Polynomial pattern;
    uint32_t baseValue, shiftValue;
  };

  Type *word() const { return Type::getInt64Ty(evolution.getContext()); }
  Value *expand(const SCEV *value) {
    return expander.expandCodeFor(value, nullptr, event.position);
  }

  /// Returns the number by which a SiteRecord names the value.
  uint32_t send(TracedValue value) {
    event.values.push_back(std::move(value));
    return event.values.size() + (run != nullptr);
  }

  TracedAddress addressOf(const Member &member) {
    if (!run) {
      IRBuilder<> ir(event.position);
      Value *address = member.access->address;
      address = address->getType()->isPointerTy() ? ir.CreatePtrToInt(address, word())
                                                  : ir.CreateZExtOrTrunc(address, word());
      return {ir.CreateAdd(address, ir.getInt64(member.access->offset))};
    }
    TracedAddress address{expand(member.stride->start), expand(member.stride->step)};
    for (const Stride::Index &index : member.stride->indices)
      address.indices.push_back(
          {expand(index.scale), expand(index.start), expand(index.step), index.isSigned});
    return address;
  }

  void planAddress(const Member &member, SiteRecord &site) {
    if (!member.expression) {
      site.baseValue = send({addressOf(member), std::nullopt, spreadAny});
      return;
    }
    auto distanceFrom = [&](const Known &other) {
      return evolution.getMinusSCEV(member.expression, other.expression);
    };
    for (const Known &other : known)
      if (const auto *constant = dyn_cast<SCEVConstant>(distanceFrom(other))) {
        site.baseValue = other.baseValue, site.shiftValue = other.shiftValue;
        site.offset = constant->getAPInt().getSExtValue();
        return;
      }

    BasicBlock &block = *member.access->at->getParent();
    auto spreadOf = [&](const SCEV *value, uint32_t otherwise) {
      return structure.uniformity->isUniform(value, block) ? spreadNone : otherwise;
    };
    const Polynomial pattern = takeApart(member.expression, 1, block, structure).pattern;
    // The first with a pattern is sent whole.
    if (const auto alike = std::ranges::find(known, pattern, &Known::pattern);
        alike != known.end()) {
      site.baseValue = alike->baseValue;
      site.shiftValue = send({addressOf(member), alike->baseValue - 1 - (run != nullptr),
                              spreadOf(distanceFrom(*alike), spreadUnlikely)});
    } else {
      site.baseValue =
          send({addressOf(member), std::nullopt, spreadOf(member.expression, spreadAny)});
    }
    known.push_back({member.expression, pattern, site.baseValue, site.shiftValue});
  }

  void planStep(const SCEV *step, SiteRecord &site) {
    if (const auto *constant = dyn_cast<SCEVConstant>(step)) {
      site.step = constant->getAPInt().getSExtValue();
      return;
    }
    uint32_t &value = steps[step];
    site.stepValue = value = value ? value : send({{expand(step)}, std::nullopt, spreadNone});
  }

  Planning &planning;
  Structure &structure;
  ScalarEvolution &evolution;
  SCEVExpander &expander;
  std::vector<TracedEvent> &events;
  const Loop *run;
  TracedEvent event;
  std::vector<SiteRecord> sites;
  Ledger::Shares shares;
  std::vector<Known> known;
  DenseMap<const SCEV *, uint32_t> steps;
};

/// Nothing unless the access can be part of a run of its innermost loop.
std::optional<Stride> runStride(const Access &access, const SCEV *address, Structure &structure) {
  BasicBlock &block = *access.at->getParent();
  const Loop *loop = structure.loopOf(block);
  if (!address || !loop || structure.shapeOf(*loop).kind != LoopShape::Kind::Counted ||
      &structure.regionOf(block) != loop->getHeader() ||
      (access.guard && !loop->isLoopInvariant(access.guard)))
    return std::nullopt;
  std::optional<Stride> stride = strideIn(*loop, address, structure.evolution);
  if (stride && !structure.uniformity->isUniform(stride->wholeStep(structure.evolution), block))
    stride.reset();
  return stride;
}

std::vector<TracedEvent> planEvents(Planning &planning) {
  Structure &structure = planning.structure;
  // By the loop of a run, where the event is sent, and the guard.
  using Groups = MapVector<std::tuple<const Loop *, Instruction *, Value *>, std::vector<Member>>;
  Groups inPlace, runs;
  for (const Access &access : planning.sites.accesses) {
    if (access.space != Space::Global &&
        (access.space != Space::Shared || !planning.settings.tracesShared))
      continue;
    BasicBlock &block = *access.at->getParent();
    const SCEV *address = structure.isPlain()
                              ? nullptr
                              : addressExpression(*access.address, access.offset, block, structure);
    const std::optional<Stride> stride = runStride(access, address, structure);
    const Loop *run = stride ? structure.loopOf(block) : nullptr;
    Instruction *position =
        run ? run->getLoopPreheader()->getTerminator() : &structure.hookPosition(block);
    (run ? runs : inPlace)[{run, position, access.guard}].push_back({&access, address, stride});
    if (run)
      planning.executions.watchWrap(*run);
  }

  std::vector<TracedEvent> events;
  SCEVExpander expander(structure.evolution, "gpuinst");
  // A block's own accesses go out before those of the loop that it leads to.
  for (const auto &[key, members] : concat<Groups::value_type>(inPlace, runs)) {
    const auto [run, position, guard] = key;
    EventPlanner planner(planning, expander, events, run, *position, guard);
    for (const Member &member : members)
      planner.add(member);
    planner.finish();
  }
  return events;
}

bool callsFunctions(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && !call->isInlineAsm() && !isa<IntrinsicInst>(call);
  });
}

} // namespace

void planTrace(Planning &planning) {
  Function &function = planning.structure.function;
  if (!planning.settings.has(Policy::Memory))
    reportUnseen(planning);
  const std::vector<TracedEvent> events = planEvents(planning);
  if (events.empty() && !isKernel(function))
    return;
  const uint32_t launch =
      isKernel(function)
          ? planning.events.add({launchEvent, planning.places.string(function.getName())})
          : 0;
  planning.plan.insertions.emplace_back(
      [&function, events, launch, calls = callsFunctions(function)](const CounterHome &home) {
        IRBuilder<> ir(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        Value *gate =
            isKernel(function)
                ? home.hooks.call(ir, Hook::TraceKernel,
                                  {ir.getInt32(home.table), ir.getInt32(launch), ir.getInt1(calls)})
                : home.hooks.call(ir, Hook::TraceFunction, {});
        for (const TracedEvent &event : events)
          emitEvent(event, gate, home);
      });
}

} // namespace gpuinst
