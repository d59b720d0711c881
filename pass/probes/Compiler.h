// Compiles a probe's file with the clang that this plugin runs in, or that lies beside `opt`.
#pragma once

#include <llvm/Support/Error.h>

#include <vector>

namespace gpuinst {

/// Unoptimised bitcode with full debug information, which lasts as long as the process.
llvm::Expected<llvm::StringRef> compileProbe(const std::string &path, const std::string &gpu);

/// The probe, and the headers that it includes apart from the system's.
std::vector<std::string> filesOfProbe(const std::string &path);

} // namespace gpuinst
