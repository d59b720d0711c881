#include "runtime-host/EventMemory.h"

#include <gpuinst/Records.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <sys/mman.h>

namespace gpuinst {
namespace {

/// The host keeps back the last event that it has seen, and the next must still find room.
constexpr size_t leastRingWords = std::bit_ceil(2 * (eventHeadWords + mostEventWords));
static_assert(rescueEntries <= leastRingWords);
constexpr size_t usualRingWords = 1 << 20, usualMostWords = size_t{3} << 26;
/// An Event's position has three bits more, and one to tell it from noEvent.
constexpr size_t mostWords = 1 << 29;

unsigned chooseRingBits(unsigned rings, std::optional<uint64_t> requestedBytes) {
  size_t free = 0, total = 0;
  check(driver().cuMemGetInfo(&free, &total));
  const size_t words =
      requestedBytes
          ? std::min(*requestedBytes / sizeof(uint64_t), mostWords)
          : std::min({rings * usualRingWords, usualMostWords, free / 8 / sizeof(uint64_t)});
  return std::bit_width(std::max(words / rings, leastRingWords)) - 1;
}

} // namespace

PinnedWords::PinnedWords(size_t count) {
  const size_t bytes = count * sizeof(uint64_t);
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw std::runtime_error("there is no host memory for the events");
  // After a fork, the parent's first write to a page would move it from under the device.
  madvise(memory, bytes, MADV_DONTFORK);
  madvise(memory, bytes, MADV_HUGEPAGE);
  words = {static_cast<uint64_t *>(memory), count};
}

CUdeviceptr PinnedWords::pin() const {
  check(driver().cuMemHostRegister(words.data(), words.size_bytes(),
                                   CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP));
  CUdeviceptr address = 0;
  check(driver().cuMemHostGetDevicePointer(&address, words.data(), 0));
  return address;
}

void PinnedWords::unpin() const { check(driver().cuMemHostUnregister(words.data())); }

EventMemory::EventMemory(Context &context, CUmemoryPool pool, const Settings &settings)
    : rings(std::min(context.multiprocessors(), mostRings)),
      ringBits(chooseRingBits(rings, settings.bufferBytes)), kind(settings.buffer) {
  if (kind == Settings::Buffer::Mapped)
    mapped.emplace(words());
  if (kind == Settings::Buffer::Device) {
    address = context.allocate(pool, words() * sizeof(uint64_t));
    context.fillWithZeros(address, words() * sizeof(uint64_t));
  }
}

void EventMemory::leave() const {
  if (mapped)
    mapped->unpin();
}

bool EventMemory::enter(Context &context) {
  if (mapped)
    address = mapped->pin();
  if (kind != Settings::Buffer::Managed)
    return true;
  const size_t bytes = words() * sizeof(uint64_t);
  check(driver().cuMemAllocManaged(&address, bytes, CU_MEM_ATTACH_GLOBAL));
  allowsConcurrency = context.attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0;
  if (allowsConcurrency) {
    // The pages stay with their reader and the device maps them, so that neither side faults.
    check(driver().cuMemAdvise(address, bytes, CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
                               {CU_MEM_LOCATION_TYPE_HOST, 0}));
    check(driver().cuMemAdvise(address, bytes, CU_MEM_ADVISE_SET_ACCESSED_BY,
                               {CU_MEM_LOCATION_TYPE_DEVICE, context.device()}));
  }
  context.fillWithZeros(address, bytes);
  return false;
}

void EventMemory::startRead(Context &context, size_t firstWord, std::span<uint64_t> to) const {
  if (mapped)
    std::memcpy(to.data(), &mapped->words[firstWord], to.size_bytes());
  else // Managed memory too: the program can launch, or reset the device, at any moment.
    context.startRead(address + firstWord * sizeof(uint64_t), to);
}

} // namespace gpuinst
