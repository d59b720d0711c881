#include "pass/machine/PlainBuild.h"

#include "pass/Compilation.h"
#include "pass/Device.h"
#include "pass/sites/Ptx.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// Whether the machine's form of the instruction is one of the opcodes that we can read.
bool isTraceable(const Instruction &instruction) {
  if (instruction.getFunction()->hasOptNone())
    return false;
  if (isa<LoadInst, StoreInst, MemIntrinsic>(instruction) || isMaskedLoad(instruction))
    return true;
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || !call->isInlineAsm())
    return false;
  const auto statements = readPtx(*call);
  return statements.size() == 1 && is_contained({"ld", "st"}, statements.front().opcode());
}

/// Replaces the copy's source lines by one line for each access. Returns the original instructions
/// by line.
std::vector<const Instruction *> numberAccesses(const Module &module, Module &copy,
                                                ValueToValueMapTy &copies) {
  StripDebugInfo(copy);
  copy.setModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  DIBuilder builder(copy);
  DIFile *file = builder.createFile("accesses", "/");
  builder.createCompileUnit(dwarf::DW_LANG_C, file, "", true, "", 0, "",
                            DICompileUnit::DebugDirectivesOnly);
  std::vector<const Instruction *> byLine(2);
  for (const Function &function : module) {
    if (function.isDeclaration())
      continue;
    DISubprogram *scope = builder.createFunction(
        file, "f", "", file, 1, builder.createSubroutineType(builder.getOrCreateTypeArray({})), 1,
        DINode::FlagZero, DISubprogram::SPFlagDefinition);
    auto *twin = cast<Function>(copies[&function]);
    twin->setSubprogram(scope);
    for (const Instruction &instruction : instructions(function)) {
      unsigned line = 1;
      if (isTraceable(instruction)) {
        line = byLine.size();
        byLine.push_back(&instruction);
      }
      cast<Instruction>(copies[&instruction])
          ->setDebugLoc(DILocation::get(copy.getContext(), line, 0, scope));
    }
    eraseMarks(*twin);
  }
  builder.finalize();
  return byLine;
}

Expected<SmallString<0>> generatePtx(Module &module, unsigned level) {
  std::unique_ptr<TargetMachine> machine;
  if (Error error = machineFor(module, level).moveInto(machine))
    return error;

  SmallString<0> ptx;
  raw_svector_ostream out(ptx);
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, out, nullptr, CodeGenFileType::AssemblyFile);
  // The real code generation follows, and says all there is to say.
  struct Silence : DiagnosticHandler {
    bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
  };
  LLVMContext &context = module.getContext();
  auto handler = context.getDiagnosticHandler();
  context.setDiagnosticHandler(std::make_unique<Silence>());
  passes.run(module);
  context.setDiagnosticHandler(std::move(handler));
  return ptx;
}

} // namespace

Expected<std::unique_ptr<TargetMachine>> machineFor(const Module &module, unsigned level) {
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (!target)
    return createStringError(problem);
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Fast;
  options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DisableDwarfDirectory;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      module.getTargetTriple(), gpuName(module), targetAttribute(module, "target-features"),
      options, std::nullopt, std::nullopt, *CodeGenOpt::getLevel(level)));
}

Expected<PlainBuild> buildPlain(const Module &module, unsigned level) {
  ValueToValueMapTy copies;
  const std::unique_ptr<Module> copy = CloneModule(module, copies);
  const std::vector<const Instruction *> byLine = numberAccesses(module, *copy, copies);
  auto ptx = generatePtx(*copy, level);
  if (!ptx)
    return ptx.takeError();
  auto assembled = assemble(*ptx, gpuName(module), level);
  if (!assembled)
    return assembled.takeError();

  PlainBuild build;
  build.kernels = std::move(assembled->kernels);
  if (compilation().isRelocatable)
    if (Error error = readRegisterCounts(*assembled->cubin).moveInto(build.ownRegisters))
      return error;
  if (!canReadMachineCode(architecture(module)))
    return build;
  auto accesses = readAccessesByLine(*assembled->cubin);
  if (!accesses)
    return accesses.takeError();
  for (const auto [line, instruction] : enumerate(byLine))
    if (instruction)
      build.accesses.byInstruction[instruction] = accesses->lookup(line);
  return build;
}

} // namespace gpuinst
