#include "runtime-host/Instance.h"

#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

namespace gpuinst {
namespace {

constexpr size_t mostShards = 256;
/// A module with many counters gets fewer shards than the device has SMs.
constexpr size_t mostBlockBytes = size_t{32} << 20;

} // namespace

std::optional<Globals> Globals::find(CUmodule module, const Unit &unit) {
  auto lookUp = [&](const char *prefix, CUdeviceptr &address, size_t &size) {
    return driver().cuModuleGetGlobal(&address, &size, module,
                                      (std::string(prefix) + unit.id).c_str());
  };
  Globals globals{.unitId = unit.id};
  const CUresult result = lookUp(manifestSymbol, globals.manifest, globals.manifestBytes);
  if (result == CUDA_ERROR_NOT_FOUND)
    return std::nullopt;
  check(result);
  // A linker may drop these from a unit that has no hooks.
  size_t size = 0;
  if (lookUp(builtInBlockSymbol, globals.builtInBlock, size) != CUDA_SUCCESS)
    globals.builtInBlock = 0;
  if (lookUp(storageSymbol, globals.storage, size) != CUDA_SUCCESS)
    globals.storage = 0;
  return globals;
}

Instance::Instance(Context &context, Ledger &ledger, CUmodule module, const Globals &globals,
                   const Image &image)
    : ledger(&ledger), owner(&image), module(module), globals(globals) {
  std::string manifest;
  context.read(globals.manifest, globals.manifestBytes,
               [&](std::span<const char> piece) { manifest.append(piece.data(), piece.size()); });
  account = &ledger.account(manifest);
  maps.emplace(*account, globals.storage);
  if (!account->manifest.functions.empty())
    builtIn.address = globals.builtInBlock;
  if (account->manifest.has(Policy::Trace))
    ledger.allocations.addVariables(context, module, globals.unitId);
}

void Instance::shard(Context &context, CUmemoryPool pool) {
  if (isSharded() || !builtIn.address || !globals.storage)
    return;
  size_t shards = std::min<size_t>(mostShards, std::bit_ceil(context.multiprocessors()));
  while (shards > 1 && bytes(shards) > mostBlockBytes)
    shards /= 2;
  const CUdeviceptr address = context.allocate(pool, bytes(shards));
  context.zero(address, bytes(shards));
  sharded = {address, shards};
  // In this order, a running kernel never pairs the wide mask with the small block.
  context.write(globals.storage + offsetof(Storage, block), address);
  context.write(globals.storage + offsetof(Storage, shardMask), shards - 1);
}

void Instance::connect(Context &context, CUdeviceptr channel, uint32_t firstEvent) {
  context.write(globals.storage + offsetof(Storage, firstEvent), firstEvent);
  context.write(globals.storage + offsetof(Storage, channel), channel);
  hasChannel = true;
}

void Instance::unshard(Context &context) {
  if (!isSharded())
    return;
  maps->withdraw(context);
  context.write(globals.storage + offsetof(Storage, shardMask), 0);
  context.write(globals.storage + offsetof(Storage, block), builtIn.address);
}

void Instance::drain(Context &context) {
  for (Block *block : {&builtIn, &sharded})
    if (block->address)
      drain(context, *block);
  if (ledger->isRecording)
    maps->read(context);
}

void Instance::restartMaps(Context &context) {
  if (manifest().maps.empty())
    return;
  for (Block *block : {&builtIn, &sharded})
    if (block->address) {
      context.zero(block->address + bytes(0), bytes(block->shards) - bytes(0));
      block->lastRead.counters.clear();
      block->lastRead.maxima.clear();
    }
  maps->restart(context);
}

void Instance::drain(Context &context, Block &block) {
  const Manifest &manifest = this->manifest();
  std::vector<uint64_t> sums(manifest.blockWords(1));
  size_t next = 0;
  context.read(block.address, bytes(block.shards), [&](std::span<const char> piece) {
    for (size_t offset = 0; offset < piece.size(); offset += sizeof(uint64_t)) {
      uint64_t word = 0;
      std::memcpy(&word, &piece[offset], sizeof word);
      sums[next] = manifest.isMaximum[next] ? std::max(sums[next], word) : sums[next] + word;
      if (++next == sums.size())
        next = manifest.header.tableWords;
    }
  });
  Counts now = Counts::read(manifest, sums);
  if (!now.launches.empty() && !ledger->devices.contains(context.device()))
    ledger->devices[context.device()] = context.deviceName();
  ledger->book(*account, block.lastRead, now);
  block.lastRead = std::move(now);
}

void Instance::describeKernels(Context &context) {
  if (driver().simulated)
    return;
  for (const Block *block : {&builtIn, &sharded})
    for (const auto &[index, launches] : block->lastRead.launches) {
      const std::string name = account->manifest.text(account->manifest.functions[index].name);
      CUfunction kernel = nullptr;
      if (!ledger->footprints.contains(name) &&
          driver().cuModuleGetFunction(&kernel, module, name.c_str()) == CUDA_SUCCESS)
        ledger->footprints[name] = context.footprint(kernel);
    }
}

void Instance::clearBuiltInBlock(Context &context) {
  if (builtIn.address)
    context.zero(builtIn.address, bytes(1));
  builtIn.lastRead = {};
}

void Instance::freeShardedBlock(Context &context) {
  maps->free(context);
  if (isSharded())
    context.free(std::exchange(sharded, {}).address);
}

} // namespace gpuinst
