#include "tools/toolchain/Toolchain.h"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

namespace fs = std::filesystem;

namespace gpuinst {
namespace {

fs::path environmentOr(const char *name, const char *fallback) {
  const char *value = std::getenv(name);
  return value && *value ? value : fallback;
}

void require(const fs::path &file, std::string_view remedy) {
  if (!fs::exists(file))
    throw std::runtime_error(fmt::format("{} is missing: {}", file.string(), remedy));
}

} // namespace

Toolchain Toolchain::locate() {
  Toolchain found{fs::canonical("/proc/self/exe").parent_path().parent_path(),
                  environmentOr("GPUINST_CLANG", GPUINST_CLANG),
                  environmentOr("CUDA_PATH", GPUINST_CUDA_ROOT)};
  require(found.clang, "install clang 22, or set GPUINST_CLANG to the path of its clang++");
  require(found.toolkit / "bin/ptxas", "install CUDA 13, or set CUDA_PATH to its directory");
  require(found.plugin(), "keep gpuinst's bin and lib directories side by side");
  return found;
}

Command Toolchain::compiler() const {
  // The driver warns about the version before it reads the configuration file.
  return {clang, "-Wno-unknown-cuda-version",
          "--config=" + (prefix / "lib/gpuinst/cuda.cfg").string(),
          "--cuda-path=" + toolkit.string(), "-isystem" + (toolkit / "include/cccl").string()};
}

Command Toolchain::instrumentFlags(const std::string &policies) const {
  Command flags{"-fpass-plugin=" + plugin().string()};
  if (!policies.empty())
    flags += {"-mllvm", "-gpuinst-policy=" + policies};
  return flags;
}

Command Toolchain::linkFlags() const {
  std::string libraries = toolkit / "lib64";
  return {"-L" + libraries, "-Wl,-rpath," + libraries, "-lcudart_static", "-ldl", "-lrt",
          "-pthread"};
}

std::optional<std::string> Toolchain::nativeArchitecture() const {
  // It prints the distinct architectures of the visible devices, as "90" or "86,90".
  Captured query = captureCommand({toolkit / "bin/__nvcc_device_query"});
  std::string number = query.output.substr(0, query.output.find_first_not_of("0123456789"));
  if (query.status != 0 || number.empty())
    return std::nullopt;
  return "sm_" + number;
}

} // namespace gpuinst
