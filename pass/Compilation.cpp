#include "pass/Compilation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <dlfcn.h>

namespace gpuinst {

Compilation &compilation() {
  static Compilation current;
  return current;
}

std::string inToolkit(const std::string &name) {
  return (compilation().toolkit.empty() ? GPUINST_CUDA_ROOT : compilation().toolkit) + "/" + name;
}

std::string besidePlugin(const std::string &name) {
  Dl_info plugin{};
  dladdr(&compilation(), &plugin);
  llvm::SmallString<256> path;
  if (llvm::sys::fs::real_path(plugin.dli_fname, path))
    path = plugin.dli_fname;
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, name);
  return path.str().str();
}

std::string moduleId(const llvm::Module &module) {
  const std::string &unit = compilation().unitId;
  return llvm::utohexstr(llvm::xxh3_64bits(unit.empty() ? module.getSourceFileName() : unit),
                         /*LowerCase=*/true, /*Width=*/16);
}

} // namespace gpuinst
