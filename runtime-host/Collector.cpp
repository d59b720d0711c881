#include "runtime-host/Collector.h"

#include <fmt/format.h>

#include <future>
#include <utility>

namespace gpuinst {
namespace {

std::string unfinished(const Context &context, const std::exception &cause) {
  return fmt::format("Work on device {} did not finish: {}.", context.device(), cause.what());
}

} // namespace

int findKernel(const Image &image, const void *address, CUfunction &kernel) {
  if (!image.cudaGetFuncBySymbol)
    return CUDA_ERROR_NOT_FOUND;
  const bool hadError = image.cudaPeekAtLastError() != 0;
  int error = 0;
  if (CUcontext context = currentContext(); hadError && contextId(context)) {
    // A failure would replace the error that the program has yet to see, but each thread has its
    // own.
    std::async(std::launch::async, [&] {
      const Visit scope(context);
      error = image.cudaGetFuncBySymbol(&kernel, address);
    }).get();
    return error;
  }
  error = image.cudaGetFuncBySymbol(&kernel, address);
  if (error != 0 && !hadError)
    image.cudaGetLastError();
  return error;
}

const Image *Collector::prepare(const Image &caller, CUfunction kernel, uint64_t key) {
  const Image *owner = nullptr;
  visit(currentContext(), [&](Attached &attached) {
    const std::vector<Instance *> instances = instancesOf(attached, kernel, caller);
    const char *name = nullptr;
    check(driver().cuFuncGetName(&name, kernel));
    if (instances.empty()) {
      ledger.plainKernels.insert(name);
      return;
    }
    owner = &instances.front()->image();
    // Now, because the context may be gone by the time that its counts are read.
    if (!driver().simulated && !ledger.footprints.contains(name))
      ledger.footprints[name] = attached.context.footprint(kernel);
    const CUdevice device = attached.context.device();
    try {
      for (Instance *instance : instances) {
        instance->shard(attached.context, pool(device));
        instance->provideMaps(attached.context, pool(device), name);
      }
    } catch (const std::runtime_error &error) {
      ledger.remarks.insert(
          fmt::format("Counters could not be spread over the SMs ({}), so kernels "
                      "ran slower and a device reset may have lost counts.",
                      error.what()));
      return;
    }
    for (Instance *instance : instances)
      if (instance->isSharded()) {
        channels.connect(attached.context, pool(device), *instance);
        launches.add(key, kernel, name, *instance);
      }
  });
  return owner;
}

void Collector::pump() {
  inKnownContexts([&](Attached &attached) { channels.pump(attached.context); });
}

void Collector::peek() {
  pump();
  inKnownContexts([](Attached &attached) {
    for (Instance &instance : attached.instances)
      instance.drain(attached.context);
  });
}

std::set<std::string> Collector::drain() {
  std::set<std::string> reasons;
  inEveryContext([&](Attached &attached) {
    const std::optional<std::string> reason = settle(attached, images);
    if (reason)
      reasons.insert(*reason);
    for (Instance &instance : attached.instances) {
      instance.drain(attached.context);
      if (!reason)
        instance.describeKernels(attached.context);
    }
  });
  return reasons;
}

void Collector::restartMaps() {
  inKnownContexts([](Attached &attached) {
    for (Instance &instance : attached.instances)
      instance.restartMaps(attached.context);
  });
}

void Collector::release(const Image &image) {
  launches.clear();
  inEveryContext([&](Attached &attached) { retire(attached, {&image}); });
  for (auto &[id, attached] : contexts)
    attached.instances.remove_if([&](const Instance &left) { return &left.image() == &image; });
  moveDrains(nullptr);
}

void Collector::release(CUcontext context) {
  launches.clear();
  auto retireAll = [&](Attached &attached) { retire(attached, images); };
  if (!context)
    inEveryContext(retireAll);
  else if (contextId(context))
    for (const Action &action :
         {Action(retireAll), Action(std::bind_front(&Collector::emptyChannel, this))})
      visit(context, action);
  // Another thread's snapshot must not touch a context while it ends.
  std::erase_if(contexts, [&](const auto &entry) {
    return !context || entry.second.context.handle() == context;
  });
  moveDrains(context);
}

/// A drain must not outlive its context, or CUDA itself. It goes on where modules are left.
void Collector::moveDrains(CUcontext ending) {
  channels.pause(ending);
  inKnownContexts([&](Attached &attached) { channels.resume(attached.context); });
}

/// The instances in a kernel's module, which are several under -fgpu-rdc. A template kernel's
/// module need not be that of the unit, or even the image, that launches it.
std::vector<Instance *> Collector::instancesOf(Attached &attached, CUfunction kernel,
                                               const Image &first) {
  CUmodule module = nullptr;
  check(driver().cuFuncGetModule(&module, kernel));
  std::vector<Instance *> found;
  // Green contexts share their modules, so an instance may be known under another context.
  auto known = [&](const Globals &globals) -> Instance * {
    for (auto &[id, other] : contexts)
      for (Instance &instance : other.instances)
        if (other.context.device() == attached.context.device() && instance.isAt(globals))
          return &instance;
    return nullptr;
  };
  auto search = [&](const Image &image) {
    for (const Unit *unit = image.units; unit; unit = unit->next) {
      const std::optional<Globals> globals = Globals::find(module, *unit);
      if (!globals)
        continue;
      Instance *instance = known(*globals);
      found.push_back(instance ? instance
                               : &attached.instances.emplace_back(attached.context, ledger, module,
                                                                  *globals, image));
    }
  };
  search(first);
  for (const Image *image : images)
    if (found.empty() && image != &first)
      search(*image);
  return found;
}

/// Finds the modules whose kernels were launched, if at all, by code that we do not see.
void Collector::discover(Attached &attached, const Image &image) {
  std::set<std::string_view> seen;
  for (const Instance &instance : attached.instances)
    if (&instance.image() == &image)
      seen.insert(instance.unitId());
  for (const Unit *unit = image.units; unit; unit = unit->next)
    for (const void *const *address = unit->kernels; *address && !seen.contains(unit->id);
         ++address)
      if (CUfunction kernel = nullptr; findKernel(image, *address, kernel) == 0)
        for (const Instance *instance : instancesOf(attached, kernel, image))
          seen.insert(instance->unitId());
}

/// Waits for the program's work and then looks for more modules, which loads them and so would
/// block while a kernel runs. Returns why the work is unfinished, if it is.
std::optional<std::string> Collector::settle(Attached &attached,
                                             const std::set<const Image *> &searched) {
  try {
    attached.context.waitUntilIdle();
  } catch (const std::runtime_error &error) {
    return unfinished(attached.context, error);
  }
  for (const Image *image : searched)
    discover(attached, *image);
  return std::nullopt;
}

void Collector::retire(Attached &attached, const std::set<const Image *> &leaving) {
  Context &context = attached.context;
  const std::optional<std::string> reason = settle(attached, leaving);
  std::vector<Instance *> retiring;
  for (Instance &instance : attached.instances)
    if (leaving.contains(&instance.image()))
      retiring.push_back(&instance);

  if (reason) {
    ledger.losses.insert(*reason);
    // The running kernels keep their blocks.
    for (Instance *instance : retiring)
      instance->drain(context);
    return;
  }
  for (Instance *instance : retiring)
    instance->unshard(context);
  // Another thread may have launched since the first wait.
  context.waitUntilIdle();
  for (Instance *instance : retiring) {
    instance->drain(context);
    instance->describeKernels(context);
    instance->clearBuiltInBlock(context);
    instance->freeShardedBlock(context);
  }
  if (retiring.size() == attached.instances.size())
    context.freeStaging();
}

void Collector::emptyChannel(Attached &attached) {
  channels.empty(attached.context, [&] { return !settle(attached, {}); });
}

void Collector::inKnownContexts(const Action &action) {
  forgetEndedContexts();
  for (auto &[id, attached] : contexts)
    if (!attached.instances.empty())
      visit(attached.context.handle(), action);
}

void Collector::forgetEndedContexts() {
  for (auto entry = contexts.begin(); entry != contexts.end();) {
    auto &[context, instances] = entry->second;
    if (context.isAlive()) {
      ++entry;
      continue;
    }
    for (Instance &instance : instances)
      if (instance.isSharded())
        orphans[context.device()].emplace_back(std::move(instance)).orphan();
    entry = contexts.erase(entry);
  }
}

void Collector::drainOrphans(Context &context) {
  auto node = orphans.extract(context.device());
  if (!node)
    return;
  for (Instance &instance : node.mapped()) {
    instance.drain(context);
    instance.freeShardedBlock(context);
  }
}

/// Covers the contexts that we know, the current one, and the primary context of each device that
/// is in use or holds orphans.
void Collector::inEveryContext(const Action &action) {
  forgetEndedContexts();
  std::set<CUcontext> handles;
  for (const auto &[id, attached] : contexts)
    handles.insert(attached.context.handle());
  if (CUcontext current = currentContext(); contextId(current))
    handles.insert(current);

  int devices = 0;
  driver().cuDeviceGetCount(&devices);
  std::vector<CUdevice> retained;
  for (CUdevice device = 0; device < devices; ++device) {
    unsigned flags = 0;
    int isActive = 0;
    driver().cuDevicePrimaryCtxGetState(device, &flags, &isActive);
    CUcontext primary = nullptr;
    if ((isActive || orphans.contains(device)) &&
        driver().cuDevicePrimaryCtxRetain(&primary, device) == CUDA_SUCCESS) {
      retained.push_back(device);
      handles.insert(primary);
    }
  }
  for (CUcontext handle : handles)
    visit(handle, action);
  // A device's contexts share a channel, so it is emptied after all have been waited for.
  for (CUcontext handle : handles)
    if (hasChannels())
      visit(handle, [&](Attached &attached) { emptyChannel(attached); });
  for (const CUdevice device : retained)
    driver().cuDevicePrimaryCtxRelease(device);

  for (const auto &[device, instances] : std::exchange(orphans, {}))
    ledger.losses.insert(
        fmt::format("Counts are missing: device {} was no longer there to be read.", device));
}

void Collector::visit(CUcontext handle, const Action &action) {
  try {
    const Visit scope(handle);
    Attached &attached = attach(handle);
    drainOrphans(attached.context);
    action(attached);
  } catch (const std::runtime_error &error) {
    ledger.losses.insert(
        fmt::format("Counts are missing: a device could not be read ({}).", error.what()));
  }
}

Collector::Attached &Collector::attach(CUcontext handle) {
  const std::optional<uint64_t> id = contextId(handle);
  if (!id)
    throw std::runtime_error("its context has ended");
  if (auto known = contexts.find(*id); known != contexts.end())
    return known->second;
  forgetEndedContexts();
  return contexts.emplace(*id, Attached{Context(handle, *id, settings.timeout)}).first->second;
}

CUmemoryPool Collector::pool(CUdevice device) {
  CUmemoryPool &pool = pools[device];
  if (!pool) {
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
    check(driver().cuMemPoolCreate(&pool, &properties));
  }
  return pool;
}

} // namespace gpuinst
