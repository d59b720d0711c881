#include "runtime-host/LaunchWatch.h"

#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <unistd.h>
#include <utility>

namespace gpuinst {
namespace {

pid_t thisThread() {
  thread_local const pid_t id = gettid();
  return id;
}

} // namespace

void LaunchWatch::add(uint64_t key, CUfunction kernel, const std::string &name,
                      const Instance &instance) {
  const Manifest &manifest = instance.manifest();
  const bool hasRows = manifest.has(Policy::Calls);
  const bool isTraced = manifest.has(Policy::Trace) && settings.tracesKernel(demangle(name));
  if (!hasRows && !isTraced && !manifest.has(Policy::Timeline))
    return;
  for (const FunctionRecord &function : manifest.functions) {
    if (!function.isKernel || manifest.text(function.name) != name)
      continue;
    const CUdeviceptr table = instance.address(function.table);
    const Watched watched{&instance.totals(),
                          function.kernelId,
                          demangle(name),
                          {hasRows ? table + offsetof(LaunchTable, stackRow) : 0},
                          {isTraced ? table + offsetof(LaunchTable, traceWord) : 0}};
    byKey[key] = &kernels.try_emplace({contextId(currentContext()), kernel}, watched).first->second;
    isNeeded = true;
  }
}

void LaunchWatch::clear() {
  kernels.clear();
  byKey.clear();
}

void LaunchWatch::before(Call call, uint64_t key, CUstream stream) {
  const auto found = byKey.find(key);
  if (found == byKey.end() && call != Call::GraphLaunch)
    return;
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  if (call != Call::KernelNode && call != Call::Node &&
      driver().cuStreamIsCapturing(stream, &capture) != CUDA_SUCCESS)
    return;
  if (capture != CU_STREAM_CAPTURE_STATUS_NONE) {
    if (found != byKey.end())
      found->second->isInGraph = true;
    return;
  }

  if (found != byKey.end()) {
    Watched &kernel = *found->second;
    tellTrace(kernel, stream);
    if (kernel.row.address)
      selectRow(kernel, ledger.stacks.capture(), stream);
    if (kernel.account->manifest.has(Policy::Timeline))
      noteCall(kernel.kernelId, kernel.name);
    return;
  }
  // Which kernels this graph holds is not known, so all that are in any graph get its stack.
  const std::optional<uint64_t> context = contextId(currentContext());
  std::optional<Stacks::Id> stack;
  bool isTimed = false;
  for (auto &[where, kernel] : kernels) {
    isTimed |= kernel.account->manifest.has(Policy::Timeline);
    if (where.first != context || !kernel.isInGraph)
      continue;
    tellTrace(kernel, stream);
    if (kernel.row.address)
      selectRow(kernel, stack ? *stack : stack.emplace(ledger.stacks.capture()), stream);
  }
  if (isTimed)
    noteCall(0, "graph");
}

void LaunchWatch::noteCall(uint32_t kernelId, const std::string &name) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  if (ledger.isRecording)
    ledger.timelines.noteCall(kernelId, name, thisThread(), now.count());
}

void LaunchWatch::selectRow(Watched &kernel, Stacks::Id stack, CUstream stream) {
  std::vector<Stacks::Id> &stacks = kernel.account->stacks[kernel.kernelId];
  const size_t index = std::ranges::find(stacks, stack) - stacks.begin();
  if (index == stacks.size() && index + 1 < stackRows)
    stacks.push_back(stack);
  const uint32_t row = index < stacks.size() ? index + 1 : 0;
  if (row == 0)
    ledger.remarks.insert(fmt::format("{} was launched from over {} CPU stacks; the later ones are "
                                      "shown as one unknown stack.",
                                      shortName(kernel.name), stackRows - 1));
  tell(kernel, kernel.row, row, stream, "its CPU stack");
  if (kernel.row.mayOverlap)
    ledger.remarks.insert(fmt::format("{} was launched from several CPU stacks in several streams. "
                                      "Where those launches overlapped, only their sum is exact.",
                                      shortName(kernel.name)));
}

void LaunchWatch::tellTrace(Watched &kernel, CUstream stream) {
  if (!kernel.trace.address)
    return;
  const bool isMuted = !settings.tracedLaunches.contains(tracedLaunches[kernel.kernelId]++);
  tell(kernel, kernel.trace, isMuted ? 1 : ledger.trace.notes() << 1, stream,
       "its place in the trace");
}

void LaunchWatch::tell(const Watched &kernel, Word &word, uint32_t value, CUstream stream,
                       const char *what) {
  const std::pair queue(stream, stream == CU_STREAM_PER_THREAD ? thisThread() : 0);
  const bool isNewQueue = word.value && queue != word.stream;
  word.mayOverlap |= isNewQueue && value != word.value;
  if (value == word.value && !isNewQueue && !word.mayOverlap)
    return;
  if (const CUresult error = driver().cuMemsetD32Async(word.address, value, 1, stream))
    ledger.remarks.insert(fmt::format("A launch of {} could not be told {} (CUDA error {}).",
                                      shortName(kernel.name), what, int(error)));
  else
    word.value = value, word.stream = queue;
}

} // namespace gpuinst
