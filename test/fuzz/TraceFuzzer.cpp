// The trace reader's target for libFuzzer.
#include "test/fuzz/Traces.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char *data, size_t size, size_t most);

extern "C" size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t most, unsigned seed) {
  return gpuinst::trace::damage({data, size}, seed % 12,
                                [](std::string &bytes) {
                                  const size_t before = bytes.size();
                                  bytes.resize(before + 64);
                                  bytes.resize(LLVMFuzzerMutate(bytes.data(), before, before + 64));
                                })
      .copy(data, most);
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  gpuinst::trace::readsWell({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
