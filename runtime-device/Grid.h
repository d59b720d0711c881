// The arithmetic of a launch's shape: sizes, linear indices and warps.
#pragma once

#include "runtime-device/Warp.h"

namespace gpuinst::device {

/// Of a grid or a block. Only x can be large.
GPUINST_INLINE uint64_t volume(Triple size) { return size.x * uint32_t(size.y * size.z); }

/// Modulo 2^32.
GPUINST_INLINE uint32_t linearIndex(Triple at, Triple size) {
  return at.x + size.x * (at.y + size.y * at.z);
}

GPUINST_INLINE uint32_t warpsOf(uint32_t threads) { return (threads + 31) / 32; }

} // namespace gpuinst::device
