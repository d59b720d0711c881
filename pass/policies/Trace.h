// What policy `trace` plans for a group of accesses, and the code that sends it as one event.
#pragma once

#include "pass/emit/Point.h"

namespace gpuinst {

/// A lane's address. In a run, the later trips follow from `step` and the indices.
struct TracedAddress {
  /// A Stride::Index, with values in place of expressions.
  struct Index {
    llvm::Value *scale, *start, *step;
    bool isSigned;
  };
  llvm::Value *start = nullptr, *step = nullptr;
  llvm::SmallVector<Index, 1> indices;
};

/// A number of the event: a step, or an address, or its distance from an earlier one.
struct TracedValue {
  TracedAddress address;
  std::optional<unsigned> from; ///< The index of that earlier value.
  uint32_t spread;
};

struct TracedEvent {
  llvm::Instruction *position;
  llvm::Value *guard;
  uint32_t type = 0;
  Counter dropped; ///< Counts the times that all its accesses were dropped.
  /// Of a run, in which it is sent before the other values.
  llvm::Value *lastTrip = nullptr;
  uint32_t tripSpread = spreadAny;
  std::vector<TracedValue> values;
};

void emitEvent(const TracedEvent &event, llvm::Value *gate, const CounterHome &home);

} // namespace gpuinst
