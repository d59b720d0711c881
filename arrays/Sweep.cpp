#include "arrays/Sweep.h"

#include <algorithm>
#include <bit>

namespace gpuinst {
namespace {

constexpr uint64_t sectorBytes = 32;

} // namespace

Sweep::Sweep(const trace::Run::Member &member, uint32_t lanes, uint64_t firstTrip, uint64_t trips)
    : lanes(lanes), width(std::max(member.first.site->width, 1U)), firstTrip(firstTrip),
      trips(trips), step(trips > 1 ? member.step : 0) {
  const trace::Access &access = member.first;
  const uint64_t moved = firstTrip * member.step;
  if (lanes == UINT32_MAX && access.isStrided && (access.stride == 0 || access.stride == width)) {
    all[count++] = {access.addresses[0] + moved, access.stride == 0 ? width : 32 * width, 0, 32};
    return;
  }
  for (uint32_t left = lanes; left != 0; left &= left - 1) {
    const auto lane = uint8_t(std::countr_zero(left));
    const uint64_t address = access.addresses[lane] + moved;
    if (Piece *last = count != 0 ? &all[count - 1] : nullptr;
        last && last->firstLane + last->lanes == lane) {
      const bool follows =
          last->bytes == last->lanes * width && address == last->address + last->bytes;
      if (follows || (last->bytes == width && address == last->address)) {
        last->bytes += follows ? width : 0;
        ++last->lanes;
        continue;
      }
    }
    all[count++] = {address, width, lane, 1};
  }
  if (const std::span found(all.data(), count); !std::ranges::is_sorted(found, {}, &Piece::address))
    std::ranges::sort(found, {}, &Piece::address);
}

uint64_t tripsWithin(uint64_t address, int64_t step, uint64_t begin, uint64_t end, uint64_t trips) {
  if (step == 0)
    return trips;
  const uint64_t further =
      step > 0 ? (end - 1 - address) / step : (address - begin) / -uint64_t(step);
  return std::min(trips - 1, further) + 1;
}

bool Sweep::startsWithin(uint64_t begin, uint64_t end) const {
  uint64_t highest = 0;
  for (const Piece &piece : pieces())
    highest = std::max(highest, piece.address + piece.bytes - width);
  return all[0].address >= begin && highest < end &&
         tripsWithin(step < 0 ? all[0].address : highest, step, begin, end, trips) == trips;
}

uint64_t Sweep::sectors() const {
  // Trips that start equally far into a sector take equally many.
  const uint64_t period = sectorBytes >> std::countr_zero(uint64_t(step) | sectorBytes);
  uint64_t sum = 0;
  for (uint64_t trip = 0; trip < std::min(period, trips); ++trip) {
    uint64_t next = 0, distinct = 0;
    for (const Piece &piece : pieces()) {
      const uint64_t address = piece.address + trip * step % sectorBytes,
                     end = (address + piece.bytes - 1) / sectorBytes + 1;
      distinct += end - std::min(end, std::max(next, address / sectorBytes));
      next = std::max(next, end);
    }
    sum += distinct * ((trips - trip + period - 1) / period);
  }
  return sum;
}

} // namespace gpuinst
