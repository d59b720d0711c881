#include "trace/Runs.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpuinst::trace {
namespace {

/// A cluster's blocks and generic addresses add their window above these.
constexpr unsigned sharedBits = 24;

int64_t signedBits(uint64_t word, unsigned bits) {
  return int64_t(word << (64 - bits)) >> (64 - bits);
}

template <class Visit> void forEachLane(uint32_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(std::countr_zero(lanes));
}

} // namespace

void RunDecoder::readValues(const Event &event) {
  const uint32_t lanes = event.lanes();
  const uint64_t top = std::bit_width(lanes) - 1;
  size_t next = 0;
  auto take = [&] {
    if (next == event.size())
      damaged();
    return event[next++];
  };
  for (count = 1; next < event.size(); ++count) {
    values.resize(std::max(values.size(), count + 1));
    Value &value = values[count];
    const uint64_t first = take(), form = first >> valueBits;
    const uint64_t highest = signedBits(first, form == shortForm ? shortBits : valueBits);
    value.isStrided = form <= stridedForm;
    if (form > wideForm)
      damaged();
    value.stride = form == shortForm     ? signedBits(first >> shortBits, valueBits - shortBits)
                   : form == stridedForm ? signedBits(take(), eventWordBits)
                                         : 0;
    uint64_t number = highest - top * value.stride;
    for (uint64_t &ofLane : value.numbers)
      ofLane = std::exchange(number, number + value.stride);
    if (form == wideForm)
      forEachLane(lanes,
                  [&](int lane) { value.numbers[lane] = signedBits(take(), eventWordBits); });
    if (form == deltaForm) {
      uint64_t pair = 0, rank = 0;
      forEachLane(lanes ^ 1U << top, [&](int lane) {
        pair = rank++ % 2 ? pair >> deltaBits : take();
        value.numbers[lane] += signedBits(pair, deltaBits);
      });
    }
  }
}

const RunDecoder::Value &RunDecoder::value(uint32_t number) const {
  if (number >= count)
    damaged();
  return values[number];
}

void RunDecoder::decode(const Event &event, const EventType &type, const Launch &launch,
                        const std::function<void(const Run &)> &consume) {
  uint32_t lanes = event.lanes();
  if (lanes == 0)
    damaged();
  readValues(event);
  run.members.resize(type.sites.size());
  for (size_t index = 0; index < type.sites.size(); ++index) {
    const CodedSite &coded = type.sites[index];
    const Value &base = value(coded.baseValue), &shift = value(coded.shiftValue);
    auto &[access, step] = run.members[index];
    access.site = &coded.site, access.launch = &launch;
    access.block = event.block(), access.warp = event.warp(), access.time = event.time();
    access.isStrided = base.isStrided && shift.isStrided;
    access.stride = access.isStrided ? base.stride + shift.stride : 0;
    for (unsigned lane = 0; lane < 32; ++lane)
      access.addresses[lane] = base.numbers[lane] + shift.numbers[lane] + coded.offset;
    if (coded.site.space == Space::Shared) {
      const uint64_t window = access.addresses[std::countr_zero(lanes)] >> sharedBits << sharedBits;
      for (uint64_t &address : access.addresses)
        address -= window;
    }
    step = int64_t(value(coded.stepValue).numbers[0] + coded.step);
  }

  const Value &lastTrips = value(type.kind == runEvent);
  const bool isUniform = lastTrips.isStrided && lastTrips.stride == 0;
  for (uint64_t done = 0;;) {
    uint64_t last = lastTrips.numbers[std::countr_zero(lanes)];
    uint32_t staying = 0;
    if (!isUniform) {
      forEachLane(lanes, [&](int lane) { last = std::min(last, lastTrips.numbers[lane]); });
      forEachLane(lanes,
                  [&](int lane) { staying |= uint32_t(lastTrips.numbers[lane] > last) << lane; });
    }
    if (last >> valueBits)
      damaged();
    run.trips = last + 1 - done;
    for (Run::Member &member : run.members)
      member.first.lanes = lanes;
    consume(run);
    if (staying == 0)
      return;
    for (Run::Member &member : run.members)
      for (uint64_t &address : member.first.addresses)
        address += run.trips * member.step;
    done = last + 1, lanes = staying;
  }
}

void Listener::onRun(const Run &run) {
  for (uint64_t trip = 0; trip < run.trips; ++trip)
    for (const auto &[first, step] : run.members) {
      Access access = first;
      for (uint64_t &address : access.addresses)
        address += trip * step;
      onAccess(access);
    }
}

} // namespace gpuinst::trace
