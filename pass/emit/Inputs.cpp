#include "pass/emit/Inputs.h"

using namespace llvm;

namespace gpuinst {

Value *Inputs::valueOf(const Operand &operand, Instruction &position) {
  IRBuilder<> ir(&position);
  Value *value = operand.value ? operand.value
                               : expander.expandCodeFor(operand.expression, nullptr, &position);
  if (operand.period == 0)
    return value;
  value = value->getType()->isPointerTy() ? ir.CreatePtrToInt(value, ir.getInt64Ty())
                                          : ir.CreateZExtOrTrunc(value, ir.getInt64Ty());
  return operand.offset ? ir.CreateAdd(value, ir.getInt64(operand.offset)) : value;
}

Value *Inputs::reaches(BasicBlock &region, Instruction &position) {
  if (structure.loopOf(region)->getHeader() == &region)
    return nullptr;
  if (Value *known = reached.lookup({&region, &position}))
    return known;
  IRBuilder<> ir(&position);
  Value *result = nullptr;
  const auto ways = approachesTo(region, structure);
  for (const Approach &way : *ways) {
    Value *taken = !way.condition ? ir.getTrue()
                   : way.whenTrue ? way.condition
                                  : ir.CreateNot(way.condition);
    if (Value *before = reaches(*way.from, position))
      taken = ir.CreateLogicalAnd(before, taken);
    result = result ? ir.CreateLogicalOr(result, taken) : taken;
  }
  return reached[{&region, &position}] = result;
}

ReadySection Inputs::prepare(const Section &section, Instruction &position) {
  ReadySection ready;
  for (const PlacedGauge &placed : section.gauges) {
    ready.items.push_back({placed.gauge});
    for (const PlacedGauge::Input &input : placed.inputs) {
      ReadySection::Input values{valueOf(input.start, position), input.start.period};
      for (const auto &[loop, step] : input.steps)
        values.steps.emplace_back(loop,
                                  valueOf({.expression = structure.evolution.getTruncateOrNoop(
                                               step, Type::getInt32Ty(position.getContext()))},
                                          position));
      ready.items.back().inputs.push_back(values);
    }
  }
  for (const Section &inner : section.replayed) {
    auto loop = find_if(ready.loops, [&](const auto &known) { return known.loop == inner.loop; });
    if (loop == ready.loops.end()) {
      Value *last = valueOf({.expression = structure.shapeOf(*inner.loop).lastTrip}, position);
      IRBuilder<> ir(&position);
      last = ir.CreateZExt(last, ir.getIntNTy(alignTo(last->getType()->getIntegerBitWidth(), 32)));
      loop = ready.loops.insert(loop, {inner.loop, last,
                                       !structure.mayDiverge(*inner.loop->getLoopLatch()),
                                       structure.cascades.lookup(inner.loop)});
    }
    loop->sections.push_back(prepare(inner, position));
    loop->sections.back().guard = reaches(*inner.region, position);
  }
  return ready;
}

} // namespace gpuinst
