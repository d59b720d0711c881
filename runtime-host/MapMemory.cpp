#include "runtime-host/MapMemory.h"

#include <algorithm>
#include <utility>

namespace gpuinst {

void MapMemory::provide(Context &context, CUmemoryPool pool, std::string_view kernel) {
  const Manifest &manifest = account->manifest;
  if (bytes() == 0 || !storage || (memories.size() + 1) * manifest.mapWords > mostMapWords)
    return;
  for (uint32_t index = 0; index < manifest.functions.size(); ++index) {
    if (manifest.text(manifest.functions[index].name) != kernel || memories.contains(index))
      continue;
    const CUdeviceptr address = context.allocate(pool, bytes());
    context.zero(address, bytes());
    memories[index] = {address, account->nextMapReading++};
    context.write(pointerOf(index), address);
  }
}

void MapMemory::read(Context &context) {
  for (const auto &[function, memory] : memories) {
    std::vector<uint64_t> words(account->manifest.mapWords);
    auto *next = reinterpret_cast<char *>(words.data());
    context.read(memory.address, bytes(),
                 [&](std::span<const char> piece) { next = std::ranges::copy(piece, next).out; });
    account->mapReadings[memory.reading] = {function, unsigned(context.device()),
                                            readMaps(account->manifest, words)};
  }
}

void MapMemory::restart(Context &context) {
  for (auto &[function, memory] : memories) {
    context.zero(memory.address, bytes());
    memory.reading = account->nextMapReading++;
  }
}

void MapMemory::withdraw(Context &context) const {
  for (const auto &[function, memory] : memories)
    context.write(pointerOf(function), 0);
}

void MapMemory::free(Context &context) {
  for (const auto &[function, memory] : std::exchange(memories, {}))
    context.free(memory.address);
}

} // namespace gpuinst
