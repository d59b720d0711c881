// The host's end of a channel's ring of launch messages.
#pragma once

#include "runtime-host/Context.h"
#include "runtime-host/Message.h"

namespace gpuinst {

/// The methods need a Visit, and throw std::runtime_error.
class Channel {
public:
  Channel(Context &context, CUmemoryPool pool);

  CUdeviceptr address() const { return memory; }
  /// The position after the newest message.
  uint64_t reserved(Context &context) const;

  /// Consumes and releases messages in order, up to the first that is unfinished. Those before
  /// position `finished` count as finished. The test is also told how many words follow a message.
  void drain(Context &context, uint64_t finished,
             const std::function<bool(Message, uint64_t)> &isFinished,
             const std::function<void(Message)> &consume);

  /// Lets each kernel record its warps again.
  void renewQuotas(Context &context) const;

private:
  CUdeviceptr at(uint64_t word) const { return memory + word * sizeof(uint64_t); }
  /// Returns the words of the messages that `visit` accepted, among the next `words` unreleased.
  size_t walk(Context &context, size_t words, uint64_t finished,
              const std::function<bool(Message, uint64_t)> &visit);

  CUdeviceptr memory;
  uint64_t released = 0;
  std::vector<uint64_t> window;
};

} // namespace gpuinst
