#include "pass/sites/Sites.h"

#include "pass/machine/MachineAccesses.h"
#include "pass/sites/Accesses.h"
#include "pass/sites/Operations.h"
#include "pass/source/Selection.h"

#include <llvm/ADT/PostOrderIterator.h>

using namespace llvm;

namespace gpuinst {

Sites findSites(Function &function, const MachineAccesses &machine, const Selection &selection,
                Places &places) {
  Sites sites;
  std::vector<std::pair<Instruction *, const DILocation *>> selected;
  Instruction *afterMarks = nullptr;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    for (Instruction &instruction : *block) {
      if (const std::optional<Mark> mark = readMark(instruction)) {
        const DILocation *subject = subjectLocation(*function.getParent(), *mark);
        const DILocation *at =
            instruction.getDebugLoc() ? instruction.getDebugLoc().get() : subject;
        if (!selection.measures(at))
          continue;
        if (!afterMarks || afterMarks->getParent() != block ||
            afterMarks->comesBefore(&instruction))
          for (afterMarks = &instruction; readMark(*afterMarks);)
            afterMarks = afterMarks->getNextNode();
        sites.allMarks.push_back({{block->getTerminator(), places.subject(*subject)},
                                  *mark,
                                  at->getInlinedAt(),
                                  afterMarks});
        if (mark->kind != Mark::Kind::Return)
          sites.marks.push_back(sites.allMarks.back());
      } else if (isWork(instruction)) {
        if (const DILocation *location = locate(instruction); selection.measures(location))
          selected.emplace_back(&instruction, location);
      }
    }

  AccessFinder finder(function, sites.accesses, sites.unseen);
  for (auto [instruction, location] : selected) {
    const Site site{instruction, places.line(location, function)};
    sites.operations.push_back({site, workOf(*instruction)});
    const size_t known = sites.unseen.size();
    finder.find(site);
    for (Unseen &unseen : drop_begin(sites.unseen, known))
      unseen.place = places.line(location, function, unseen.what);
  }
  sites.writtenAccesses = sites.accesses;
  machine.correct(sites.accesses);
  return sites;
}

} // namespace gpuinst
