#include "pass/probes/Cells.h"

#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace gpuinst {

using probe::abi::MapKind;
using probe::abi::Rule;

void addMaps(const ProbeSet &set, Manifest &manifest) {
  Places &places = manifest.places;
  uint32_t words = 0;
  for (const auto [index, map] : enumerate(set.maps)) {
    manifest.maps.push_back({places.string(map.probe), places.string(map.name), uint32_t(map.kind),
                             map.capacity, map.rowWords, words});
    words += memoryWords(map.kind, map.capacity, map.rowWords);
    if (map.kind == MapKind::Stream)
      manifest.events.add({probeEvent, uint32_t(index)});
  }
  for (const MapField &field : set.fields)
    manifest.mapFields.push_back({field.map, places.string(field.name), uint32_t(field.rule),
                                  uint32_t(field.type), field.offset, field.bytes});
}

unsigned subjectOf(const CallBase &call) {
  return cast<ConstantInt>(call.getArgOperand(0))->getZExtValue();
}

Place Cells::placeOf(unsigned field, Place site) const {
  const MapRecord &map = manifest.maps[manifest.mapFields[field].map];
  return manifest.places.numbered(MapKind(map.kind) == MapKind::Site ? site : own, field);
}

unsigned Cells::firstFieldOf(unsigned map) const {
  return std::ranges::find(manifest.mapFields, map, &FieldRecord::map) - manifest.mapFields.begin();
}

void Cells::derive(unsigned field, Place site, Quantity runs, uint64_t amount) {
  // A figure's own factor has only 32 bits.
  ledger.report({placeOf(field, site), Metric::CellSum}, ledger.derive({{runs, int64_t(amount)}}));
}

void Cells::reserve(const CallBase &call, Place site) {
  const bool isUpdate = isCallOf(call, updateName);
  const unsigned index = isUpdate ? subjectOf(call) : firstFieldOf(subjectOf(call));
  const FieldRecord &field = manifest.mapFields[index];
  const Place place = placeOf(index, site);
  if ((isUpdate && manifest.maps[field.map].capacity != 0) || counters.contains(place))
    return;
  using enum Metric;
  const SmallVector<Metric> metrics = !isUpdate                       ? SmallVector{MapOverflow}
                                      : Rule(field.rule) == Rule::Sum ? SmallVector{CellSum}
                                      : Rule(field.rule) != Rule::Histogram
                                          ? SmallVector{CellMost}
                                          : SmallVector{CellSum, CellMost, CellLeast, CellBuckets};
  const Counter first = counters[place] = ledger.newCounter(isUpdate ? field.bytes / 8 : 1);
  for (const auto [offset, metric] : enumerate(metrics))
    ledger.report({place, metric}, {false, unsigned(first.index + offset)});
}

void Cells::lower(CallBase &call, const Context &context) const {
  IRBuilder<> ir(&call);
  if (isCallOf(call, updateName))
    lowerUpdate(ir, call, context);
  else if (Value *row = lowerFind(ir, call, context))
    call.replaceAllUsesWith(row);
  call.eraseFromParent();
}

Value *Cells::lowerFind(IRBuilder<> &ir, CallBase &call, const Context &context) const {
  const MapRecord &map = manifest.maps[subjectOf(call)];
  const Counter overflow = counters.at(placeOf(firstFieldOf(subjectOf(call)), context.site));
  Hooks &hooks = context.home.hooks;
  Value *key = call.getArgOperand(1),
        *isWanted = context.isLeader ? context.isLeader : ir.getTrue();
  SmallVector<Value *> lookUp{context.kernel, ir.getInt32(map.firstWord), ir.getInt32(map.rowWords),
                              ir.getInt32(map.capacity), key};
  Value *row = nullptr, *isFound = nullptr;
  if (MapKind(map.kind) == MapKind::Stream) {
    const std::vector<EventRecord> &types = manifest.events.types;
    const auto type = find_if(types, [&](const EventRecord &each) {
      return each.kind == probeEvent && each.first == subjectOf(call);
    });
    lookUp.back() = ir.getInt64(type - types.begin());
    lookUp.push_back(isWanted);
    // A record's padding is undefined.
    for (Value *word : drop_begin(call.args()))
      lookUp.push_back(isa<ConstantInt>(word) ? word : ir.CreateFreeze(word));
    isFound = hooks.call(ir, Hook::PushRecord, lookUp);
  } else if (MapKind(map.kind) == MapKind::Hash) {
    lookUp.push_back(isWanted);
    isFound = ir.CreateIsNotNull(row = hooks.call(ir, Hook::HashRow, lookUp));
  } else {
    row = hooks.call(ir, Hook::ArrayRow, lookUp);
    isFound = hooks.call(ir, Hook::ArrayHas, lookUp);
  }
  const bool isSpread = is_contained({MapKind::Warp, MapKind::Block}, MapKind(map.kind));
  hooks.call(ir, Hook::CountOverflow,
             {ir.CreateAnd(ir.CreateNot(isFound), isWanted), context.home.index(ir, overflow),
              ir.getInt1(context.isLeader && isSpread), key});
  return row ? ir.CreateSelect(isFound, row, ConstantPointerNull::get(ir.getPtrTy())) : nullptr;
}

void Cells::lowerUpdate(IRBuilder<> &ir, CallBase &call, const Context &context) const {
  const FieldRecord &field = manifest.mapFields[subjectOf(call)];
  const MapRecord &map = manifest.maps[field.map];
  Hooks &hooks = context.home.hooks;
  Value *row = call.getArgOperand(1), *word = call.getArgOperand(2), *cell = nullptr;
  Value *isWanted = context.isLeader ? context.isLeader : ir.getTrue();
  if (map.capacity != 0) {
    // Nothing simplifies the code after this.
    auto *found = dyn_cast<SelectInst>(row);
    const bool isOfFind = found && isa<ConstantPointerNull>(found->getFalseValue());
    cell =
        ir.CreateConstGEP1_32(ir.getInt8Ty(), isOfFind ? found->getTrueValue() : row, field.offset);
    isWanted = ir.CreateAnd(isOfFind ? found->getCondition() : ir.CreateIsNotNull(row), isWanted);
  } else {
    const Counter counter = counters.at(placeOf(subjectOf(call), context.site));
    cell = ir.CreateGEP(ir.getInt64Ty(), hooks.call(ir, Hook::Shard, {}),
                        context.home.index(ir, counter));
  }
  const bool isCommon = !context.isLeader &&
                        is_contained({MapKind::Total, MapKind::Site, MapKind::Warp, MapKind::Block},
                                     MapKind(map.kind));
  SmallVector<Value *> arguments{cell, word, isWanted, ir.getInt1(isCommon)};
  const Rule rule = Rule(field.rule);
  if (rule == Rule::Sum)
    arguments.append(
        {ir.getInt32(computeKnownBits(word, call.getDataLayout()).countMaxActiveBits()),
         ir.getInt1(isa<ConstantInt>(word))});
  hooks.call(ir,
             rule == Rule::Sum         ? Hook::AddToCell
             : rule == Rule::Histogram ? Hook::TallyCell
             : rule == Rule::Value     ? Hook::SetCell
                                       : Hook::RaiseCell,
             arguments);
}

} // namespace gpuinst
