#include "runtime-host/Allocations.h"

#include "arrays/Regions.h"
#include "report/Wording.h"
#include "runtime-host/Settings.h"

#include <driver_types.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace gpuinst {
namespace {

constexpr std::array kindNames = {"device", "pool", "managed", "pinned", "registered"};

/// A ring, since an exception leaves calls without a word, and only the innermost ones matter.
thread_local std::array<const AllocationSite *, 32> sites;
thread_local uint64_t siteDepth;

const Receiver *receiverOf(const AllocationSite &site, int32_t slot) {
  const std::span receivers(site.receivers, site.receiverCount);
  const auto found = std::ranges::find(receivers, slot, &Receiver::slot);
  return found == receivers.end() ? nullptr : &*found;
}

/// Follows a new address outwards through this thread's calls, for as long as they hand it on.
trace::Allocation describeCaller() {
  trace::Allocation result;
  std::string members;
  const AllocationSite *inner = nullptr;
  int32_t slot = librarySlot;
  for (uint64_t steps = 1; steps <= std::min<uint64_t>(siteDepth, sites.size()); ++steps) {
    const AllocationSite &site = *sites[(siteDepth - steps) % sites.size()];
    const Receiver *receiver = receiverOf(site, slot);
    if (inner && (!receiver || std::strcmp(site.callee, inner->function) != 0))
      break;
    result.source = {site.file, site.line, site.function};
    if (!inner)
      result.name = shortName(site.callee) + "()";
    if (!receiver)
      break;
    if (receiver->elementBytes != 0 && (members.empty() || result.elementBytes == 0)) {
      result.elementType = receiver->elementType;
      result.elementBytes = receiver->elementBytes;
    }
    // A struct of one pointer is returned as that pointer, so both sides name the member.
    if (slot == resultSlot && std::string_view(receiver->members).ends_with(members))
      members.clear();
    members.insert(0, receiver->members);
    if (const std::string name = receiver->variable + members; !name.empty())
      result.name = name.substr(name.starts_with('.'));
    slot = receiver->passedOn;
    inner = &site;
  }
  if (result.name.empty())
    result.name = "<unnamed>";
  return result;
}

template <typename T> const T &at(uint64_t address) {
  return *reinterpret_cast<const T *>(address);
}

template <size_t Size> std::string text(const char (&padded)[Size]) {
  return {padded, strnlen(padded, Size)};
}

bool isCapturing(uint64_t stream, bool isPerThread) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (stream != 0 || isPerThread)
    driver().cuStreamIsCapturing(
        stream != 0 ? reinterpret_cast<CUstream>(stream) : CU_STREAM_PER_THREAD, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

} // namespace

uint64_t enterSite(const AllocationSite &site) {
  sites[siteDepth % sites.size()] = &site;
  return siteDepth++;
}

void leaveSite(uint64_t depth) { siteDepth = depth; }

void Allocations::follow(MemoryEvent event, MemoryKind kind, const uint64_t (&numbers)[4]) {
  const auto [first, second, third, fourth] = numbers;
  switch (event) {
  case MemoryEvent::Allocated:
    if (second != 0)
      allocated(kind, at<uint64_t>(first), second);
    return;
  case MemoryEvent::AllocatedRows:
    return allocated(kind, at<uint64_t>(first), at<size_t>(second) * fourth, at<size_t>(second));
  case MemoryEvent::AllocatedVolume: {
    const auto &rows = at<cudaPitchedPtr>(first);
    return allocated(kind, reinterpret_cast<uint64_t>(rows.ptr),
                     rows.pitch * at<cudaExtent>(second).height * at<cudaExtent>(second).depth,
                     rows.pitch);
  }
  case MemoryEvent::Mapped:
    return allocated(kind, first, second);
  case MemoryEvent::FreeingInStream:
    // A graph's memory is there again whenever the graph runs.
    if (isCapturing(second, third))
      return;
    [[fallthrough]];
  case MemoryEvent::Freeing:
    if (wholes.contains(first))
      clear(wholes, first, 1);
    return;
  case MemoryEvent::Loaded:
  case MemoryEvent::Entering:
  case MemoryEvent::Left:
    return;
  }
}

void Allocations::allocated(MemoryKind kind, uint64_t address, uint64_t bytes, uint64_t pitch) {
  if (bytes == 0)
    return;
  trace::Allocation allocation = describeCaller();
  allocation.address = address;
  allocation.bytes = bytes;
  allocation.kind = kindNames.at(size_t(kind));
  if (const uint64_t element = allocation.elementBytes;
      pitch != 0 && element != 0 && pitch % element == 0)
    allocation.shape = {bytes / pitch, pitch / element};
  add(wholes, std::move(allocation));
}

void Allocations::addVariables(Context &context, CUmodule module, const std::string &unitId) {
  CUdeviceptr list = 0;
  size_t bytes = 0;
  if (driver().cuModuleGetGlobal(&list, &bytes, module, (variablesSymbol + unitId).c_str()) !=
      CUDA_SUCCESS)
    return;
  std::string content;
  context.read(list, bytes,
               [&](std::span<const char> piece) { content.append(piece.data(), piece.size()); });
  for (size_t offset = 0; offset + sizeof(DeviceVariable) <= bytes;
       offset += sizeof(DeviceVariable)) {
    DeviceVariable variable;
    std::memcpy(&variable, &content[offset], sizeof variable);
    trace::Allocation allocation{0,
                                 variable.address,
                                 variable.bytes,
                                 "variable",
                                 text(variable.name),
                                 text(variable.elementType),
                                 variable.elementBytes};
    if (const uint64_t row = variable.columns * variable.elementBytes)
      allocation.shape = {variable.bytes / row, variable.columns};
    // A module is described again after it was set aside, and units can share a variable.
    if (const auto known = wholes.find(variable.address); known == wholes.end() ||
                                                          known->second.kind != allocation.kind ||
                                                          known->second.name != allocation.name)
      add(wholes, std::move(allocation));
  }
}

void Allocations::name(uint64_t address, const char *name, uint64_t elementBytes,
                       std::span<const size_t> shape) {
  uint64_t bytes = elementBytes, end = 0;
  bool isTooLarge = false;
  for (const size_t extent : shape)
    isTooLarge |= __builtin_mul_overflow(bytes, extent, &bytes);
  if (!name || !address || isTooLarge || __builtin_add_overflow(address, bytes, &end))
    return warn("gpuinst_name_array is ignored: it needs an address, a name and a size that fits "
                "in memory");
  if (bytes == 0)
    return;

  trace::Allocation named;
  if (const auto next = wholes.upper_bound(address); next != wholes.begin())
    if (const trace::Allocation &whole = std::prev(next)->second;
        address - whole.address < whole.bytes)
      named = whole;
  named.name = name;
  if (std::exchange(named.elementBytes, elementBytes) != elementBytes)
    named.elementType.clear();
  named.shape.assign(shape.begin(), shape.end());
  if (named.address == address && named.bytes == bytes) {
    clear(parts, address, bytes);
    return trace.note(wholes[address] = named);
  }
  named.address = address;
  named.bytes = bytes;
  named.kind = partKind;
  add(parts, std::move(named));
}

/// What it overlaps was freed unseen, as by a device reset.
void Allocations::add(Layer &layer, trace::Allocation allocation) {
  clear(layer, allocation.address, allocation.bytes);
  if (&layer == &wholes)
    clear(parts, allocation.address, allocation.bytes);
  allocation.id = ++lastId;
  trace.note(allocation);
  layer[allocation.address] = std::move(allocation);
}

void Allocations::clear(Layer &layer, uint64_t address, uint64_t bytes) {
  auto next = layer.lower_bound(address);
  if (next != layer.begin() && address - std::prev(next)->first < std::prev(next)->second.bytes)
    --next;
  for (; next != layer.end() && next->first < address + bytes; next = layer.erase(next)) {
    if (&layer == &wholes)
      clear(parts, next->first, next->second.bytes);
    trace.noteFree(next->second.id);
  }
}

} // namespace gpuinst
