#include "arrays/History.h"

#include <algorithm>
#include <utility>

namespace gpuinst {

// NOLINTNEXTLINE(*-random-generator-seed): a trace always gives one result.
History::History(uint64_t bytes, uint64_t elementBytes)
    : bytes(bytes), size(((bytes - 1) / elementBytes / addressBands + 1) * elementBytes) {}

void History::add(const Sweep &sweep, uint64_t base, unsigned slice) {
  while (next < seen + sweep.trips) {
    // Gaps of one length could fall in step with the program's own pattern.
    const uint64_t gap = 1 + random() % (2 * period() - 1);
    addTrip(sweep, (next - seen) * sweep.step - base, slice, gap);
    next += gap;
  }
  seen += sweep.trips;
}

void History::addTrip(const Sweep &sweep, uint64_t moved, unsigned slice, uint64_t weight) {
  for (const Piece &piece : sweep.pieces()) {
    uint64_t from = piece.address + moved;
    const uint64_t end = std::min(from + piece.bytes, bytes),
                   times = weight * (piece.lanes * sweep.width / piece.bytes);
    for (uint64_t band = from / size; from < end; ++band) {
      const uint64_t length = std::min(end - from, size - (from - band * size));
      counts[size_t{slice} * addressBands + band] += length * times;
      from += length;
    }
  }
}

void History::halveSlices() {
  for (size_t index = addressBands; index < counts.size(); ++index)
    counts[index / addressBands / 2 * addressBands + index % addressBands] +=
        std::exchange(counts[index], 0);
}

Series History::series(unsigned slices) const {
  return seriesOf(std::span(counts).first(size_t{slices} * addressBands));
}

} // namespace gpuinst
