// Allocations are named after the variable that ends up with the address, at the user's line. The
// nth is read n times over, which puts them in order.
// BUILD: %build --policy trace %s %S/Inputs/elsewhere.cu -o %t
// BUILD: %build --policy trace -O0 -g -fgpu-rdc %s %S/Inputs/elsewhere.cu -o %t.debug
// DEFINE: %{check} = %csv %t.json --by array \
// DEFINE:   --columns load_requests,name,kind,line,element_type,shape,allocated_bytes \
// DEFINE:   | tac | FileCheck %s --match-full-lines
// RUN: %run %t && %{check}
// RUN: %run %t.debug && %{check}
#include <gpuinst/gpuinst.h>

#include <cstdint>
#include <cstdlib>
#include <vector>

#define CHECKED(call) ((call) == cudaSuccess ? void() : std::abort())

void *allocateElsewhere(size_t bytes);

struct Particle {
  float position[3];
};

static __device__ short table[4][64];
static double *everywhere;

__global__ void touch(const volatile char *memory) {
  (void)*(memory ? memory : reinterpret_cast<const volatile char *>(table));
}

static void use(const void *memory) {
  static unsigned count;
  touch<<<++count, 1>>>(static_cast<const char *>(memory));
}

template <typename T> static T *allocate(size_t count) {
  void *memory;
  CHECKED(cudaMalloc(&memory, count * sizeof(T)));
  return static_cast<T *>(memory);
}

static void allocateInto(void **address) { CHECKED(cudaMalloc(address, 64)); }

struct Solver {
  Solver() {
    cudaMalloc(&x, 8);
    levels[1] = allocate<int>(4);
  }
  float *x;
  int *levels[2];
};

static float *compute() {
  int *scratch;
  cudaMalloc(&scratch, 12);
  // CHECK: 1,scratch,device,[[@LINE-1]],int,,12
  use(scratch);
  return allocate<float>(1);
}

int main() {
  float *result = compute();
  // CHECK-NEXT: 2,result,device,[[@LINE-1]],float,,4
  use(result);

  uint32_t *keys;
  CHECKED(cudaMalloc((void **)&keys, 40));
  // CHECK-NEXT: 3,keys,device,[[@LINE-1]],uint32_t,,40
  use(keys);

  cudaMalloc(&everywhere, 16);
  // CHECK-NEXT: 4,everywhere,device,[[@LINE-1]],double,,16
  use(everywhere);

  auto *particles = allocate<Particle>(10);
  // CHECK-NEXT: 5,particles,device,[[@LINE-1]],Particle,,120
  use(particles);

  long *sums;
  allocateInto(reinterpret_cast<void **>(&sums));
  // CHECK-NEXT: 6,sums,device,[[@LINE-1]],long,,64
  use(sums);

  Solver solver;
  // CHECK-NEXT: 7,solver.x,device,[[@LINE-1]],float,,8
  // CHECK-NEXT: 8,solver.levels[1],device,[[@LINE-2]],int,,16
  use(solver.x);
  use(solver.levels[1]);

  std::vector<char *> rows(3);
  for (size_t row = 0; row < 3; ++row)
    cudaMalloc(&rows[row], 5);
  // CHECK-NEXT: 9,rows[],device,[[@LINE-1]],char,,15
  use(rows[2]);

  auto *far = static_cast<float *>(allocateElsewhere(20));
  // CHECK-NEXT: 10,far,device,[[@LINE-1]],float,,20
  use(far);

  float *image, *staged, *pooled;
  size_t pitch;
  cudaMallocPitch(&image, &pitch, 100, 3);
  // CHECK-NEXT: 11,image,device,[[@LINE-1]],float,3x128,1536
  use(image);
  cudaMallocHost(&staged, 24);
  // CHECK-NEXT: 12,staged,pinned,[[@LINE-1]],float,,24
  use(staged);
  cudaMallocAsync(&pooled, 28, nullptr);
  // CHECK-NEXT: 13,pooled,pool,[[@LINE-1]],float,,28
  use(pooled);

  // CHECK-NEXT: 14,table,variable,0,int16,4x64,512
  use(nullptr);

  // The first kernel is still queued when its memory is freed and handed out again.
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  char *earlier, *later;
  cudaMallocAsync(&earlier, 1 << 20, stream);
  // CHECK-NEXT: 15,earlier,pool,[[@LINE-1]],char,,1048576
  touch<<<15, 1, 0, stream>>>(earlier);
  cudaFreeAsync(earlier, stream);
  cudaMallocAsync(&later, 1 << 20, stream);
  // CHECK-NEXT: 16,later,pool,[[@LINE-1]],char,,1048576
  touch<<<16, 1, 0, stream>>>(later);

  float *matrix = allocate<float>(24), *arena = allocate<float>(64);
  // CHECK-NEXT: 17,"'=weights, ""all""",device,[[@LINE-1]],float,4x6,96
  // CHECK-NEXT: 18,part,part,[[@LINE-2]],float,8,32
  // CHECK-NEXT: 19,arena,device,[[@LINE-3]],float,,256
  gpuinst::name_array(matrix, "=weights, \"all\"", 4, 6);
  gpuinst::name_array(arena + 8, "part", 8);
  touch<<<17, 1>>>(reinterpret_cast<char *>(matrix));
  touch<<<18, 1>>>(reinterpret_cast<char *>(arena + 15));
  touch<<<19, 1>>>(reinterpret_cast<char *>(arena + 16));
  return cudaDeviceSynchronize();
}
