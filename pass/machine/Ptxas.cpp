#include "pass/machine/Ptxas.h"

#include "pass/Compilation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include <unistd.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// The path of ptxas, then the user's flags for it. Clang tells neither to the compile job, and a
/// flag such as --maxrregcount decides which launches work. So they come from the command line of
/// the clang driver, which is this process or its parent.
std::vector<std::string> userCommand() {
  std::vector<std::string> command{inToolkit("bin/ptxas")};
  for (const pid_t process : {getpid(), getppid()}) {
    const auto line = MemoryBuffer::getFileAsStream("/proc/" + Twine(process) + "/cmdline");
    if (!line)
      continue;
    StringRef previous;
    for (StringRef argument : split((*line)->getBuffer(), '\0')) {
      if (previous == "-Xcuda-ptxas")
        command.push_back(argument.str());
      else if (argument.consume_front("--ptxas-path="))
        command.front() = argument;
      previous = argument;
    }
    if (!(*line)->getBuffer().contains(StringRef("\0-cc1\0", 6)))
      break;
  }
  return command;
}

StringMap<KernelResources> readResources(StringRef log) {
  StringMap<KernelResources> all;
  KernelResources *current = nullptr;
  const Regex name("Function properties for ([^ ]+)"), registers("Used ([0-9]+) registers"),
      stack("([0-9]+) bytes stack frame, ([0-9]+) bytes spill stores"),
      callStack("([0-9]+) bytes cumulative stack");
  for (const StringRef line : split(log, '\n')) {
    SmallVector<StringRef, 3> found;
    if (name.match(line, &found))
      current = &all[found[1]];
    if (current && stack.match(line, &found)) {
      to_integer(found[1], current->stackBytes);
      to_integer(found[2], current->spillBytes);
    }
    if (current && registers.match(line, &found))
      to_integer(found[1], current->registers);
    if (current && callStack.match(line, &found))
      to_integer(found[1], current->stackBytes);
  }
  return all;
}

} // namespace

bool hasUserRegisterLimit() {
  return any_of(userCommand(), [](StringRef flag) { return flag.contains("maxrregcount"); });
}

Expected<Assembled> assemble(StringRef ptx, StringRef gpu, unsigned level) {
  SmallString<128> input, output, log;
  FileRemover removers[3];
  for (auto [path, remover] : zip(std::array{&input, &output, &log}, removers)) {
    if (const std::error_code error = sys::fs::createTemporaryFile("gpuinst", "", *path))
      return errorCodeToError(error);
    remover.setFile(*path);
  }
  if (Error error = writeToOutput(input, [&](raw_ostream &out) {
        out << ptx;
        return Error::success();
      }))
    return error;

  std::vector<std::string> command = userCommand();
  command.insert(command.begin() + 1, {"-v", "-lineinfo", "-O" + utostr(level), "--gpu-name",
                                       gpu.str(), "-o", std::string(output), std::string(input)});
  if (compilation().isRelocatable)
    command.emplace_back("-c");
  std::string problem;
  const int status =
      sys::ExecuteAndWait(command.front(), SmallVector<StringRef>(command.begin(), command.end()),
                          std::nullopt, {"", log.str(), log.str()}, 0, 0, &problem);
  auto messages = MemoryBuffer::getFile(log);
  auto cubin = MemoryBuffer::getFileAsStream(output);
  if (status != 0 || !messages || !cubin)
    return createStringError(command.front() + " failed: " + problem +
                             (messages ? (*messages)->getBuffer().split('\n').first : ""));
  return Assembled{readResources((*messages)->getBuffer()), std::move(*cubin)};
}

} // namespace gpuinst
