// The PTX with which a hook waits for the host. The simulator knows it, and lets the host work.
#pragma once

#define GPUINST_PAUSE_PTX "nanosleep.u32 20000; // for the host"
