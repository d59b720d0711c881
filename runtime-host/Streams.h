// Keeps the records that probes push to their streams, as the channel delivers them.
#pragma once

#include "runtime-host/MapReader.h"
#include "trace/Event.h"

#include <mutex>

namespace gpuinst {

/// Safe to call from any thread. The device sends no more than a stream's capacity.
class Streams {
public:
  void take(const Manifest &manifest, const EventRecord &type, const trace::Event &event,
            unsigned device);
  std::vector<MapReading> readingsOf(const Manifest &manifest) const;
  void clear();

private:
  mutable std::mutex mutex;
  /// By module, and then by kernel, device and map.
  std::map<const Manifest *, std::map<std::tuple<uint32_t, unsigned, uint32_t>, ProbeMap>> maps;
};

} // namespace gpuinst
