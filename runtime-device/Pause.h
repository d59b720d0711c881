// The PTX with which a hook waits for the host. The simulator knows it, and lets the host work.
//
// It must not let the warp's other lanes go on, which nanosleep does, and so does a loop with a
// load past L1. So it spins, and then its fence empties L1 for the ordinary loads that follow.
#pragma once

#define GPUINST_PAUSE_PTX                                                                          \
  "{ .reg .pred p; .reg .u32 start, now; mov.u32 start, %%clock; AGAIN: mov.u32 now, %%clock; "    \
  "sub.u32 now, now, start; setp.lt.u32 p, now, 32768; @p bra AGAIN; membar.sys; }"
