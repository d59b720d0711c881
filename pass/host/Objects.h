// Tells from unoptimised IR and its debug information which variable or member an address names.
#pragma once

#include "runtime-host/AllocationSites.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

namespace gpuinst {

struct Object {
  std::string variable, members;
  const llvm::DIType *type = nullptr; ///< Null when unknown.
  int32_t passedOn = noSlot;          ///< How the function's caller gets at it.

  bool isPointer() const;
  bool isClass() const;
  /// What it points to or, for a class, its first template argument. No bytes when unknown.
  std::pair<std::string, uint64_t> element() const;
};

/// The object that an argument points to.
std::optional<Object> objectAt(llvm::CallBase &call, unsigned argument);
/// The object that a value is read from.
std::optional<Object> sourceOf(llvm::LoadInst &load);
/// The object that a value is stored in. One with no name stands for the function's result.
std::optional<Object> destinationOf(llvm::Value &value);

} // namespace gpuinst
