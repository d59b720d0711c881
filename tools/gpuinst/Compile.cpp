// `gpuinst build` and `gpuinst run`.
#include "simulator/Build.h"
#include "tools/gpuinst/Commands.h"
#include "tools/toolchain/Comparison.h"

#include <fmt/format.h>

#include <algorithm>

namespace fs = std::filesystem;

namespace gpuinst {
namespace {

bool namesArchitecture(const std::string &argument) {
  return argument.starts_with("--cuda-gpu-arch") || argument.starts_with("--offload-arch");
}

bool stopsBeforeLinking(const std::string &argument) {
  return argument == "-c" || argument == "-S" || argument == "-E" || argument == "-fsyntax-only";
}

/// Returns whether it succeeded; the compiler has said why if not.
bool compile(const Toolchain &toolchain, const BuildOptions &options,
             const std::optional<std::string> &gpu) {
  // The user's flags come later, and so override the optimisation level.
  Command arguments{"-O3"};
  if (!options.plain)
    arguments += toolchain.instrumentFlags(options.policies);
  for (const std::string &probe : options.probes)
    arguments += {"-mllvm", "-gpuinst-probe=" + probe};
  arguments += options.compilerArguments + Command{"-o", options.output};
  if (options.simulate)
    return buildSimulated(toolchain, arguments) == 0;

  if (std::ranges::none_of(arguments, namesArchitecture))
    arguments.push_back("--cuda-gpu-arch=" + gpu.value_or(defaultArchitecture));
  if (std::ranges::none_of(arguments, stopsBeforeLinking))
    arguments += toolchain.linkFlags();
  return runCommand(toolchain.compiler() + arguments) == 0;
}

/// The first source file's name, which the default profile's name is made from.
fs::path programName(const Command &compilerArguments) {
  for (const fs::path argument : compilerArguments)
    if (argument.extension() == ".cu")
      return argument.stem();
  return "program";
}

void compareSources(const Toolchain &toolchain, const Command &arguments, std::string architecture,
                    const fs::path &directory) {
  Command flags{"-O3"}, sources;
  for (const std::string &argument : arguments) {
    const bool isInput = fs::is_regular_file(argument) && flags.back() != "-include";
    if (!isInput)
      flags.push_back(argument);
    else if (argument.ends_with(".cu"))
      sources.push_back(argument);
    if (namesArchitecture(argument) && argument.find("sm_") != std::string::npos)
      architecture = argument.substr(argument.rfind("sm_"));
  }
  for (const std::string &source : sources)
    compareWithNvcc(toolchain, source, flags, architecture, directory);
}

} // namespace

int buildProgram(const BuildOptions &options) {
  const Toolchain toolchain = Toolchain::locate();
  return compile(toolchain, options,
                 options.simulate ? std::nullopt : toolchain.nativeArchitecture())
             ? statusDone
             : statusBadInput;
}

int runProgram(const RunOptions &options) {
  const Toolchain toolchain = Toolchain::locate();
  BuildOptions build = options.build;
  if (std::ranges::any_of(build.compilerArguments, stopsBeforeLinking))
    throw std::runtime_error("these flags make no program to run; use `gpuinst build`");
  const std::optional<std::string> gpu =
      build.simulate ? std::nullopt : toolchain.nativeArchitecture();
  if (!build.simulate && !gpu) {
    fmt::print(stderr, "gpuinst: no GPU was found, so the program runs on the simulator\n");
    build.simulate = true;
  }

  const TemporaryDirectory folder;
  build.output = folder.path() / programName(build.compilerArguments);
  if (!compile(toolchain, build, gpu))
    return statusBadInput;

  Environment environment;
  if (!options.profile.empty())
    environment["GPUINST_OUTPUT"] = options.profile;
  if (options.compareWithNvcc) {
    const fs::path directory = folder.path() / "nvcc.d";
    compareSources(toolchain, build.compilerArguments, gpu.value_or(defaultArchitecture),
                   directory);
    environment["GPUINST_COMPARISON"] = directory;
  }
  return runCommand(Command{build.output} + options.programArguments, environment);
}

} // namespace gpuinst
