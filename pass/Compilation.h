// What the front end knows about this compilation and the IR does not say.
#pragma once

#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace gpuinst {

/// Filled by the front-end action. Under `opt` it keeps its defaults.
struct Compilation {
  bool isCuda = false;
  bool isRelocatable = false; ///< -fgpu-rdc
  std::string unitId;         ///< Equal on the host and device sides.
  std::string toolkit;        ///< The CUDA installation in use.
  std::vector<std::string> libraryDirectories;
  /// How much of the host's debug information the object file is to have.
  enum class DebugInfo { None, Lines, All } keptDebugInfo = DebugInfo::All;
};

Compilation &compilation();

/// A file of the CUDA installation in use, or of the one that gpuinst was built with.
std::string inToolkit(const std::string &name);
/// A file in the plugin's own directory.
std::string besidePlugin(const std::string &name);

/// Names the translation unit's globals: the same on its host and device sides, and different from
/// every other unit's.
std::string moduleId(const llvm::Module &module);

} // namespace gpuinst
