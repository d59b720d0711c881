// A loop in the code of the hooks.
#pragma once

#include "pass/emit/Point.h"

namespace gpuinst {

/// Emits `do { ... } while (condition)` at the builder's position.
class DoWhile {
public:
  explicit DoWhile(Point &point) : point(point), ir(point.ir), before(ir.GetInsertBlock()) {
    const llvm::BasicBlock::iterator rest = ir.GetInsertPoint();
    header = before->splitBasicBlock(rest);
    after = header->splitBasicBlock(rest);
    end = header->getTerminator();
    point.moveTo(end->getIterator());
  }

  llvm::PHINode *variable(llvm::Value *initial) {
    llvm::PHINode *phi = llvm::PHINode::Create(initial->getType(), 2, "", header->begin());
    phi->addIncoming(initial, before);
    return phi;
  }

  void repeatWhile(llvm::Value *condition,
                   llvm::ArrayRef<std::pair<llvm::PHINode *, llvm::Value *>> updates) {
    for (const auto &[phi, next] : updates)
      phi->addIncoming(next, end->getParent());
    llvm::LLVMContext &context = ir.getContext();
    llvm::MDNode *options = llvm::MDNode::getDistinct(
        context, {nullptr, llvm::MDNode::get(
                               context, llvm::MDString::get(context, "llvm.loop.unroll.disable"))});
    options->replaceOperandWith(0, options);
    ir.CreateCondBr(condition, header, after)->setMetadata(llvm::LLVMContext::MD_loop, options);
    end->eraseFromParent();
    point.moveTo(after->begin());
  }

private:
  Point &point;
  llvm::IRBuilder<> &ir;
  llvm::BasicBlock *before, *header, *after;
  llvm::Instruction *end;
};

} // namespace gpuinst
