// gpuinst-nvcc stands in for nvcc. Clang compiles and instruments the CUDA files, and everything
// else on the command line (host sources, device linking, archiving, linking) is left to nvcc.
#include "tools/gpuinst-nvcc/Translation.h"
#include "tools/toolchain/Comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace fs = std::filesystem;

namespace gpuinst {
namespace {

constexpr const char *usage = R"(Usage: gpuinst-nvcc [nvcc's options] [gpuinst's options] <files>

Builds as nvcc does, with instrumented kernels.

  --gpuinst-policy=a,b    what to measure; any -gpuinst-* option of the plugin is written so
  --gpuinst-plain         build with clang and the same flags, but do not instrument
  --gpuinst-compare=DIR   also compare each kernel with nvcc's build; run the program with
                          GPUINST_COMPARISON=DIR to have that in its report
  -v, -dryrun             print each command, and with -dryrun run none

nvcc's own options follow.
)";

constexpr std::string_view compareOption = "-gpuinst-compare=";

void warn(const std::string &text) { fmt::print(stderr, "gpuinst-nvcc: warning: {}\n", text); }

Command environmentWords(const char *name) {
  const char *value = std::getenv(name);
  return splitWords(value ? value : "");
}

class Driver {
public:
  explicit Driver(const Command &words) : arguments(parseArguments(words)) {}

  int run() {
    if (find("h")) {
      fmt::print("{}", usage);
      std::fflush(stdout);
    }
    size_t sources = std::ranges::count_if(arguments, [&](auto &a) { return isCudaSource(a); });
    if (sources == 0 || find("E") || find("M") || find("MM"))
      return runNvcc();
    for (const char *phase : {"ptx", "cubin", "fatbin", "optix-ir", "ltoir", "cuda"})
      if (find(phase)) {
        warn(fmt::format("the output of -{} is nvcc's, and is not instrumented: it has no host "
                         "code to collect the figures",
                         phase));
        return runNvcc();
      }

    bool onlyCompile = find("c") || find("dc") || find("dw");
    size_t inputs = std::ranges::count(arguments, Role::Input, &Argument::role);
    if (onlyCompile && inputs > 1 && find("o"))
      throw std::runtime_error("-o names one object, and there are several input files");

    Translation translation = translate(arguments, toolchain);
    if (!translation.dropped.empty())
      warn(fmt::format("cannot honour {}", fmt::join(translation.dropped, ", ")));
    Command compiler = toolchain.compiler() + translation.flags + instrumentFlags();

    // What is left for nvcc has an object in place of each CUDA file, or nothing after -c.
    TemporaryDirectory objects;
    std::vector<Argument> remaining;
    for (const Argument &argument : arguments) {
      if (!isCudaSource(argument)) {
        if (argument.name != "x")
          remaining.push_back(argument);
        continue;
      }
      std::string name = fs::path(argument.value).filename().replace_extension(".o");
      std::string object = onlyCompile
                               ? objectPath(name)
                               : objects.path() / fmt::format("{}-{}", remaining.size(), name);
      if (int status = execute(compiler + Command{unitIdFlag(argument.value), "-c", "-x", "cuda",
                                                  argument.value, "-o", object}))
        return status;
      compareIfAsked(argument.value, translation);
      if (!onlyCompile)
        remaining.push_back({Role::Input, "", object, {object}});
    }
    arguments = std::move(remaining);
    return onlyCompile && sources == inputs ? 0 : runNvcc();
  }

private:
  const Argument *find(std::string_view name) const { return findLast(arguments, name); }

  bool isCudaSource(const Argument &argument) const {
    if (argument.role != Role::Input)
      return false;
    // CMake learns from these two files which compiler it has, and reads nvcc's steps as they run.
    if (argument.value.ends_with("CMakeCUDACompilerId.cu") ||
        argument.value.ends_with("CMakeCUDACompilerABI.cu"))
      return false;
    const Argument *language = find("x");
    return language ? language->value == "cu" : argument.value.ends_with(".cu");
  }

  fs::path objectPath(const std::string &defaultName) const {
    const Argument *output = find("o"), *directory = find("odir");
    return fs::path(directory ? directory->value : "") / (output ? output->value : defaultName);
  }

  /// Names of relocatable device code are made from this id. Clang's own leaves out the directory,
  /// so that two directories' kernel.cu would share it.
  std::string unitIdFlag(const std::string &source) const {
    Command identity{fs::absolute(source)};
    for (const Argument &argument : arguments)
      identity += argument.words;
    return fmt::format("-cuid={:x}", std::hash<std::string>()(shellQuoted(identity)));
  }

  void compareIfAsked(const std::string &source, const Translation &translation) const {
    auto option = std::ranges::find_if(arguments, [](const Argument &argument) {
      return argument.role == Role::Own && argument.value.starts_with(compareOption);
    });
    if (option == arguments.end() || find("dryrun"))
      return;
    std::string architecture = toolchain.nativeArchitecture().value_or("");
    if (!translation.architectures.contains(architecture))
      architecture = *translation.architectures.rbegin();
    compareWithNvcc(toolchain, source, translation.flags, architecture,
                    option->value.substr(compareOption.size()));
  }

  Command instrumentFlags() const {
    // With hooks, ptxas takes most of a large file's time, and it can assemble kernels side by
    // side.
    Command flags{"--start-no-unused-arguments", "-Xcuda-ptxas", "--split-compile=8",
                  "--end-no-unused-arguments"};
    flags += toolchain.instrumentFlags();
    for (const Argument &argument : arguments) {
      if (argument.role != Role::Own)
        continue;
      if (argument.value == "-gpuinst-plain")
        return {};
      if (!argument.value.starts_with(compareOption))
        flags += {"-mllvm", argument.value};
    }
    // A build that reads dependency files then recompiles when the plugin changes.
    return flags + Command{"-Xclang", "-fdepfile-entry=" + toolchain.plugin().string()};
  }

  /// Clang's objects call LLVM's OpenMP library, which also serves GCC's objects. It goes first, so
  /// that the program does not use two.
  Command openMpLibrary() const {
    fs::path library = fs::canonical(toolchain.clang).parent_path().parent_path() / "lib/libomp.so";
    auto asksForIt = [](const Argument &argument) {
      return argument.value.find("-fopenmp") != std::string::npos ||
             argument.value.find("gomp") != std::string::npos;
    };
    if (std::ranges::none_of(arguments, asksForIt) || !fs::exists(library))
      return {};
    return {"-Xlinker",
            fmt::format("-rpath,{},{}", library.parent_path().string(), library.string())};
  }

  int runNvcc() const {
    Command command{toolchain.nvcc(), "-isystem", toolchain.headers()};
    command += openMpLibrary();
    for (const Argument &argument : arguments)
      if (argument.role != Role::Own)
        command += argument.words;
    return execute(command);
  }

  int execute(const Command &command) const {
    if (find("v") || find("dryrun"))
      fmt::print(stderr, "#$ {}\n", shellQuoted(command));
    // These two are already among the arguments.
    return find("dryrun")
               ? 0
               : runCommand(command, {{"NVCC_PREPEND_FLAGS", ""}, {"NVCC_APPEND_FLAGS", ""}});
  }

  Toolchain toolchain = Toolchain::locate();
  std::vector<Argument> arguments;
};

} // namespace
} // namespace gpuinst

int main(int count, char **words) {
  using namespace gpuinst;
  try {
    return Driver(environmentWords("NVCC_PREPEND_FLAGS") + Command(words + 1, words + count) +
                  environmentWords("NVCC_APPEND_FLAGS"))
        .run();
  } catch (const std::exception &error) {
    fmt::print(stderr, "gpuinst-nvcc: error: {}\n", error.what());
    return 2;
  }
}
