// What a function does, as plain records: the input of every policy.
#pragma once

#include "pass/source/Marks.h"
#include "pass/source/Places.h"

#include <gpuinst/Schema.h>

namespace gpuinst {

class MachineAccesses;
class Selection;

struct Site {
  llvm::Instruction *at = nullptr;
  Place place = 0;
  /// When set, only the lanes for which it is true take part.
  llvm::Value *guard = nullptr;
};

/// An instruction that does work.
struct Operation : Site {
  struct Work {
    Metric metric;
    unsigned amount;
    bool isPerWarp;
  };
  llvm::SmallVector<Work, 1> work;
};

/// Generic means that the space is known only at run time; no Access has it.
enum class Space { Global, Shared, Local, Constant, Parameter, Cluster, Generic };
enum class Direction { Load, Store, Atomic };

/// One load, store or atomic of the machine.
struct Access : Site {
  llvm::Value *address = nullptr; ///< A pointer, or the integer that inline PTX was given.
  int64_t offset = 0;
  unsigned width = 0; ///< Bytes per lane. The access starts at a multiple of it.
  Space space = Space::Generic;
  Direction direction = Direction::Load;
  uint32_t bankRule = bankLoad;
  /// An atomic that ptxas issues from one lane when it can see that the warp has one address.
  bool isCombinable = false;
  /// The machine instruction takes a generic address, and so finds the space at run time.
  bool isGeneric = false;
  /// For either side of a copy that bypasses L1: both addresses, with their offsets.
  struct Bypass {
    std::pair<llvm::Value *, int64_t> source, destination;
  };
  std::optional<Bypass> bypass;
};

/// An operation whose memory cost cannot be measured.
struct Unseen : Site {
  std::string what;
};

struct MarkSite : Site {
  Mark mark;
  const llvm::DILocation *inlinedAt;
  llvm::Instruction *before = nullptr; ///< What follows the mark, where `at` ends its block.
};

struct Sites {
  std::vector<Operation> operations;
  std::vector<Access> accesses;
  std::vector<Unseen> unseen;
  std::vector<MarkSite> marks;
  /// For hooks that stand at an instruction: the accesses before ptxas merges or removes any, and
  /// the marks with those of returns.
  std::vector<Access> writtenAccesses;
  std::vector<MarkSite> allMarks;
};

/// Gathers the selected sites. The only instructions it adds are the guards' conditions.
Sites findSites(llvm::Function &function, const MachineAccesses &machine,
                const Selection &selection, Places &places);

} // namespace gpuinst
