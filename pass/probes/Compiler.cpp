#include "pass/probes/Compiler.h"

#include "pass/Compilation.h"
#include "pass/source/Files.h"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <map>

using namespace llvm;

namespace gpuinst {
namespace {

/// Runs clang on the probe, and returns what it wrote to the file that follows the last flag.
Expected<std::string> runClang(const std::string &probe, std::initializer_list<std::string> flags,
                               bool isQuiet) {
  SmallString<128> output, clang(sys::fs::getMainExecutable("", nullptr));
  if (const std::error_code error = sys::fs::createTemporaryFile("gpuinst", "", output))
    return errorCodeToError(error);
  const FileRemover remover(output);
  sys::path::remove_filename(clang);
  sys::path::append(clang, "clang++");

  const std::string toolkit = "--cuda-path=" + inToolkit(""),
                    headers = "-I" + besidePlugin("gpuinst/include"),
                    source = StringRef(probe).starts_with("-") ? "./" + probe : probe;
  SmallVector<StringRef> command{clang,
                                 "-xcuda",
                                 "-std=c++20",
                                 "--cuda-device-only",
                                 "-Wno-unknown-cuda-version",
                                 "-Wno-reorder-init-list",
                                 toolkit,
                                 headers,
                                 source};
  command.append(flags.begin(), flags.end());
  command.push_back(output);
  const std::optional<StringRef> messages = isQuiet ? std::optional(StringRef()) : std::nullopt;
  std::string problem;
  const int status =
      sys::ExecuteAndWait(clang, command, std::nullopt, {"", "", messages}, 0, 0, &problem);
  const auto result = MemoryBuffer::getFile(output);
  if (status != 0 || !result)
    return createStringError("the probe " + probe + " does not compile" +
                             (problem.empty() ? "" : ": " + problem));
  return (*result)->getBuffer().str();
}

} // namespace

Expected<StringRef> compileProbe(const std::string &path, const std::string &gpu) {
  static std::map<std::pair<std::string, std::string>, std::string> compiled;
  std::string &bitcode = compiled[{path, gpu}];
  // C++ lets the optimiser delete an endless loop, which the verifier has to see.
  if (bitcode.empty())
    if (Error error = runClang(path,
                               {"--cuda-gpu-arch=" + gpu, "-O2", "-fno-strict-aliasing",
                                "-fno-finite-loops", "-Xclang", "-disable-llvm-passes", "-Xclang",
                                "-debug-info-kind=standalone", "-c", "-emit-llvm", "-o"},
                               /*isQuiet=*/false)
                          .moveInto(bitcode))
      return error;
  return bitcode;
}

std::vector<std::string> filesOfProbe(const std::string &path) {
  std::vector<std::string> files{absolutePath({}, path)};
  // A probe that does not compile is reported when device code needs it.
  const std::string headers =
      expectedToOptional(
          runClang(path, {"-E", "-Xclang", "-header-include-file", "-Xclang"}, /*isQuiet=*/true))
          .value_or("");
  for (const StringRef header : split(headers, '\n'))
    if (!header.empty())
      files.push_back(absolutePath({}, header));
  return files;
}

} // namespace gpuinst
