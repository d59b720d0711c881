// Runs inside clang before parsing: notes what the passes need to know, and turns on source
// locations so that reports have lines without -g.
//
// The plugin also loads in `opt`, which has no clang. So the build weakens this object's clang
// symbols, and the action registers only where they resolved.
#include "pass/Compilation.h"
#include "pass/Settings.h"
#include "pass/probes/Compiler.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/FileSystem.h>

#include <dlfcn.h>

namespace gpuinst {
namespace {

/// Has the dependency file list the probes and their headers, as if the source had asked for them.
void dependOnProbes(const clang::CompilerInstance &instance) {
  clang::PPCallbacks *listeners = instance.getPreprocessor().getPPCallbacks();
  if (!listeners || instance.getDependencyOutputOpts().OutputFile.empty())
    return;
  for (const std::string &probe : chosenProbes())
    for (const std::string &path : filesOfProbe(probe))
      listeners->HasInclude({}, path, false, instance.getFileManager().getOptionalFileRef(path),
                            clang::SrcMgr::C_User);
}

class FrontendAction : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &,
                                                        llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance &instance,
                 const std::vector<std::string> &) override {
    const clang::LangOptions &language = instance.getLangOpts();
    Compilation &current = compilation() = {};
    current.isCuda = language.CUDA && !language.HIP;
    if (!current.isCuda)
      return false;
    current.isRelocatable = language.GPURelocatableDeviceCode;
    // The CUID covers only the command line, which may be the same in two folders.
    llvm::SmallString<256> folder;
    std::ignore = llvm::sys::fs::current_path(folder);
    current.unitId = language.CUID.empty() ? "" : (language.CUID + folder).str();
    auto &codegen = const_cast<clang::CodeGenOptions &>(instance.getCodeGenOpts());
    for (const auto &entry : instance.getHeaderSearchOpts().UserEntries)
      if (entry.Group >= clang::frontend::System)
        current.libraryDirectories.push_back(entry.Path);

    if (!language.CUDAIsDevice) {
      dependOnProbes(instance);
      // CPU stacks are read from the program's own line tables.
      if (isChosen(Policy::Calls) &&
          codegen.getDebugInfo() <= llvm::codegenoptions::LocTrackingOnly)
        codegen.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
      // Allocations are named after their variables.
      if (isChosen(Policy::Trace) &&
          codegen.getDebugInfo() <= llvm::codegenoptions::DebugLineTablesOnly) {
        current.keptDebugInfo = codegen.getDebugInfo() <= llvm::codegenoptions::LocTrackingOnly
                                    ? Compilation::DebugInfo::None
                                    : Compilation::DebugInfo::Lines;
        codegen.setDebugInfo(llvm::codegenoptions::FullDebugInfo);
      }
      return false;
    }

    for (const auto &file : codegen.LinkBitcodeFiles)
      if (size_t end = file.Filename.rfind("/nvvm/libdevice/"); end != std::string::npos)
        current.toolkit = file.Filename.substr(0, end);
    if (codegen.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
      codegen.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    codegen.DebugColumnInfo = true;
    codegen.DebugKeyInstructions = true;
    // There is no consumer to add.
    return false;
  }
};

[[gnu::constructor]] void registerWithClang() {
  if (dlsym(RTLD_DEFAULT, "_ZN5clang15PluginASTAction6anchorEv"))
    static const clang::FrontendPluginRegistry::Add<FrontendAction> entry("gpuinst", "gpuinst");
}

} // namespace
} // namespace gpuinst
