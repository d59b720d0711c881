#include "simulator/machine/Services.h"

#include "simulator/machine/Execution.h"

#include <fmt/format.h>

#include <chrono>
#include <map>

namespace gpuinst::sim {
namespace {

[[noreturn, gnu::cold]] void fail(cudaError_t error, const Site &site, const std::string &message) {
  execution.fail(error, *execution.lane, site, message);
  execution.warp->exit(*execution.lane);
}

[[noreturn, gnu::cold]] void failOutside(const Site &site, int64_t offset, uint64_t bytes,
                                         uint64_t size, const char *region) {
  fail(cudaErrorIllegalAddress, site,
       fmt::format("out-of-bounds {} of {} bytes, at offset {} of {} bytes of {}", site.what, bytes,
                   offset, size, region));
}

bool fits(uint64_t offset, uint64_t bytes, uint64_t size) {
  return bytes <= size && offset <= size - bytes;
}

[[gnu::noinline]] void checkGlobalAccess(Site &site, uint64_t address, uint64_t bytes) {
  constexpr uint64_t nearby = 1 << 19;
  const Launch &launch = *execution.launch;
  const Allocation *found = launch.memory->preceding(address);
  if (!found || address - found->begin > found->size + nearby)
    found = launch.memory->preceding(address + nearby);
  if (!found || address + nearby - found->begin > found->size + 2 * nearby)
    fail(cudaErrorIllegalAddress, site,
         fmt::format("{} of {} bytes at {:#x}, which is not device memory", site.what, bytes,
                     address));
  if (!found->holds(address, bytes))
    failOutside(site, address - found->begin, bytes, found->size, "global memory");
  if (found->device != launch.device && !found->isOnEveryDevice() &&
      !(launch.peers >> found->device & 1))
    fail(cudaErrorIllegalAddress, site,
         fmt::format("{} in the memory of device {}, without peer access", site.what,
                     found->device));
  site.epoch = launch.memory->epoch, site.begin = found->begin, site.size = found->size;
}

/// The clocks only advance when they are read, so that a wait on one ends.
uint64_t tick(uint64_t nanoseconds = 32) {
  static uint64_t now = 0;
  return now += nanoseconds;
}

uint32_t laneBit() { return uint32_t(1) << execution.lane->thread % lanesPerWarp; }

} // namespace

uint64_t meet(const Site *site, uint32_t mask, uint64_t value, uint32_t selector, uint32_t bound) {
  Lane &lane = *execution.lane;
  lane.site = site, lane.mask = mask, lane.value = value;
  lane.selector = selector, lane.bound = bound;
  execution.warp->suspend(lane);
  return lane.result;
}

void enterCall(const Site *site) {
  constexpr uint64_t simulatorsShare = 64 << 10;
  uint64_t left = static_cast<char *>(__builtin_frame_address(0)) - execution.lane->stack;
  if (left < maxFrameBytes + simulatorsShare)
    fail(cudaErrorIllegalAddress, *site, "stack overflow");
  execution.lane->calls.push_back(site->order);
}

void leaveCall() { execution.lane->calls.pop_back(); }
void exitThread() { execution.warp->exit(*execution.lane); }
void failAt(const Site *site, uint32_t error) { fail(cudaError_t(error), *site, site->what); }

RegisterReader findRegister(std::string_view name) {
#define READ(value) []() -> uint64_t { return value; }
#define READ_AXES(name, vector)                                                                    \
  {name ".x", READ((vector).x)}, {name ".y", READ((vector).y)}, { name ".z", READ((vector).z) }
  static const auto &readers = *new std::map<std::string_view, RegisterReader>{
      READ_AXES("tid", execution.threadIndices[execution.lane->thread]),
      READ_AXES("ntid", execution.launch->block),
      READ_AXES("ctaid", execution.blockIndex),
      READ_AXES("nctaid", execution.launch->grid),
      {"laneid", READ(execution.lane->thread % lanesPerWarp)},
      {"warpid", READ(execution.lane->thread / lanesPerWarp)},
      {"warpsize", READ(lanesPerWarp)},
      {"lanemask_eq", READ(laneBit())},
      {"lanemask_lt", READ(laneBit() - 1)},
      {"lanemask_le", READ(2 * laneBit() - 1)},
      {"lanemask_ge", READ(-laneBit())},
      {"lanemask_gt", READ(-(2 * laneBit()))},
      {"smid", READ(execution.block % multiprocessors)},
      {"nsmid", READ(multiprocessors)},
      // Cooperative groups always reads it, but uses the memory only for tiles wider than a warp.
      {"reserved_smem_offset_1", READ(0)},
      // Cooperative groups takes these for the address of the grid's barrier, and null for none.
      {"envreg1", READ(0)},
      {"envreg2", READ(execution.launch->isCooperative)},
      {"gridid", READ(execution.gridId)},
      {"clock", READ(tick())},
      {"clock64", READ(tick())},
      {"globaltimer", READ(tick())},
      {"dynamic_smem_size", READ(execution.launch->dynamicSharedBytes)},
  };
#undef READ_AXES
#undef READ
  auto found = readers.find(name);
  return found == readers.end() ? nullptr : found->second;
}

void checkAccess(Site *site, uint64_t address, uint64_t bytes) {
  if (site->epoch != execution.launch->memory->epoch ||
      !fits(address - site->begin, bytes, site->size)) {
    if (!bytes || isLocal(address))
      return;
    if (isShared(address)) {
      int32_t offset = address - firstSharedAddress;
      if (!fits(offset, bytes, execution.launch->sharedBytes))
        failOutside(*site, offset, bytes, execution.launch->sharedBytes, "shared memory");
    } else {
      checkGlobalAccess(*site, address, bytes);
    }
  }
  if (address & (site->alignment - 1))
    fail(cudaErrorMisalignedAddress, *site,
         fmt::format("misaligned {} of {} bytes, {} past a multiple of {}", site->what, bytes,
                     address % site->alignment, site->alignment));
  execution.events += site->isPlainStore;
}

void checkLocalAccess(const Site *site, uint64_t offset, uint64_t bytes, uint64_t variableBytes) {
  if (bytes && !fits(offset, bytes, variableBytes))
    failOutside(*site, offset, bytes, variableBytes, "a local variable");
}

void checkCallee(const Site *site, uint64_t address) {
  const Allocation *found = execution.launch->memory->find(reinterpret_cast<void *>(address));
  if (!found || found->kind != MemoryKind::Function)
    fail(cudaErrorInvalidPc, *site,
         fmt::format("call to {:#x}, which is not a device function", address));
}

void pauseForHost() {
  const auto start = std::chrono::steady_clock::now();
  execution.launch->pause();
  tick(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
}

uint64_t sharedToGeneric(uint32_t address) { return execution.sharedWindow + address; }
uint32_t isShared(uint64_t address) { return address - execution.sharedWindow < sharedWindowBytes; }
uint32_t isGlobal(uint64_t address) {
  return !isShared(address) && !isLocal(address) && !isConstant(address);
}

uint32_t isLocal(uint64_t address) {
  return address - reinterpret_cast<uintptr_t>(execution.lane->stack) < stackBytes;
}

uint32_t isConstant(uint64_t address) {
  const Allocation *found = execution.launch->memory->find(reinterpret_cast<void *>(address));
  return found && found->kind == MemoryKind::Constant;
}

void deviceAssertFail(const Site *site, const char *condition) {
  fail(cudaErrorAssert, *site, fmt::format("Assertion `{}` failed.", condition));
}

void *deviceMalloc(uint64_t bytes) {
  return execution.launch->memory->allocate(bytes, MemoryKind::Heap, execution.launch->device);
}

void deviceFree(const Site *site, void *address) {
  if (!address)
    return;
  const Allocation *found = execution.launch->memory->find(address, 0);
  if (!found || found->kind != MemoryKind::Heap || found->begin != uintptr_t(address))
    fail(cudaErrorIllegalAddress, *site, "free of an address that malloc did not return");
  execution.launch->memory->release(*found);
}

} // namespace gpuinst::sim
