#include "runtime-host/Channels.h"

#include <fmt/format.h>

namespace gpuinst {

void Channels::connect(Context &context, CUmemoryPool pool, Instance &instance) {
  const Manifest &manifest = instance.manifest();
  if (!manifest.has(Policy::Timeline) && manifest.events.empty())
    return;
  if (manifest.has(Policy::Trace))
    ledger.trace.open();
  Device &device = devices.try_emplace(context.device(), context, pool).first->second;
  if (!manifest.events.empty() && !device.drain)
    device.drain.emplace(context, pool, device.messages.address(), settings, ledger.events);
  resume(context);
  if (instance.isConnected())
    return;
  // The host is not told of every launch.
  for (const FunctionRecord &function : manifest.functions)
    if (manifest.has(Policy::Trace) && function.isKernel &&
        !settings.tracesKernel(demangle(manifest.text(function.name))))
      context.write(instance.address(function.table) + offsetof(LaunchTable, traceWord), 1);
  instance.connect(context, device.messages.address(), ledger.events.firstType(manifest));
}

void Channels::pause(CUcontext context) {
  for (auto &[ordinal, device] : devices)
    if (device.drain && (!context || device.drain->isIn(context))) {
      device.drain->pause();
      device.isDraining = false;
    }
}

void Channels::resume(Context &context) {
  const auto found = devices.find(context.device());
  if (found == devices.end())
    return;
  Device &device = found->second;
  if (!device.drain || (device.isDraining && device.drain->isAlive()))
    return;
  if (!device.drain->resume(context))
    ledger.losses.insert(fmt::format(
        "Some events are missing: device {} was reset while they were in managed memory.",
        context.device()));
  device.isDraining = true;
}

void Channels::readMessages(Context &context, Channel &messages, uint64_t finished) {
  const Timelines::Device device{unsigned(context.device()), context.multiprocessors(),
                                 context.warpsPerMultiprocessor()};
  messages.drain(context, finished, Timelines::isFinished, [&](Message message) {
    if (ledger.isRecording)
      ledger.timelines.book(message, device);
  });
}

void Channels::pump(Context &context) {
  if (const auto found = devices.find(context.device()); found != devices.end())
    readMessages(context, found->second.messages, 0);
}

void Channels::empty(Context &context, const std::function<bool()> &settle) {
  const auto found = devices.find(context.device());
  if (found == devices.end())
    return;
  Device &device = found->second;
  const bool hasEvents = device.isDraining;
  if (hasEvents)
    resume(context);
  // Another thread may launch at any time, so only what was reserved before a wait has ended.
  const uint64_t reserved = device.messages.reserved(context);
  const EventRings::Marks marks = hasEvents ? device.drain->reserved() : EventRings::Marks();
  const bool isIdle = settle();
  readMessages(context, device.messages, isIdle ? reserved : 0);
  device.messages.renewQuotas(context);
  if (hasEvents)
    device.drain->flush(marks, isIdle);
  if (isIdle)
    context.freeStaging();
}

} // namespace gpuinst
