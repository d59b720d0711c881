// The untuned set on inputs 256 times smaller, where most kernels do not fill the GPU.
#define SHRINK 16
#include "unseen.cu" // NOLINT(bugprone-suspicious-include)
