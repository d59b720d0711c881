// Allocates for names.cu, from a file of its own.
#include <cstddef>

void *allocateElsewhere(size_t bytes) {
  void *memory = nullptr;
  cudaMalloc(&memory, bytes);
  return memory;
}
