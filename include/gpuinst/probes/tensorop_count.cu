// The tensor-core instructions that warps run on each line.
#include <gpuinst/probe.h>
using namespace gpuinst::probe;

__device__ PerSite<Counter> instructions;

GPUINST_BEFORE(TensorOp, .perWarp = true) { *instructions += 1; }
