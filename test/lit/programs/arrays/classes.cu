// Memory that Thrust and the user's own classes allocate is named after the object, at its line.
// BUILD: %build --policy trace %s -o %t
// RUN: %run %t
// RUN: %csv %t.json --by array --columns allocated_bytes,name,line,element_type,untouched_bytes \
// RUN:   | FileCheck %s --match-full-lines
#include <thrust/device_vector.h>

#include <memory>
#include <stdexcept>

template <typename T> struct Buffer {
  explicit Buffer(size_t count) {
    if (cudaMalloc(&memory, count * sizeof(T)) != cudaSuccess)
      throw std::bad_alloc();
  }
  ~Buffer() { cudaFree(memory); }
  void *memory;
};

struct Mesh {
  Mesh() : heights(6) {}
  thrust::device_vector<double> heights;
};

__global__ void set(int *first) { *first = 1; }

int main() {
  try {
    const Buffer<char> tooLarge(SIZE_MAX / 2);
    return 1;
  } catch (const std::bad_alloc &) {
    cudaGetLastError();
  }
  thrust::device_vector<int> keys(100);
  // CHECK-DAG: 400,keys,[[@LINE-1]],int,0
  keys.resize(300);
  // The old elements come by a copy, which no kernel makes.
  // CHECK-DAG: 1200,keys,[[@LINE-2]],int,400
  const Mesh mesh;
  // CHECK-DAG: 48,mesh.heights,[[@LINE-1]],double,0
  const Buffer<int> flags(5);
  // CHECK-DAG: 20,flags.memory,[[@LINE-1]],int,16
  const auto *onHeap = new Buffer<short>(7);
  // CHECK-DAG: 14,onHeap.memory,[[@LINE-1]],short,14
  const auto pair = std::make_unique<std::pair<float *, float *>>();
  cudaMalloc(&pair->second, 8);
  // CHECK-DAG: 8,pair.second,[[@LINE-1]],float,8
  set<<<1, 1>>>(static_cast<int *>(flags.memory));
  delete onHeap;
  return cudaDeviceSynchronize();
}
