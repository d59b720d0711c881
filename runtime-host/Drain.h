// The thread that empties a device's event rings into the pipeline while kernels run. It shares no
// lock with the session, which can be held by a call that waits for those kernels.
#pragma once

#include "runtime-host/EventPipeline.h"
#include "runtime-host/EventRings.h"

namespace gpuinst {

/// Never destroyed once it has been resumed. The methods throw std::runtime_error.
class Drain {
public:
  /// This and `resume` need a Visit.
  Drain(Context &context, CUmemoryPool pool, CUdeviceptr channel, const Settings &settings,
        EventPipeline &pipeline);

  /// Drains through this context from now on. Returns false if events were lost with the last one.
  bool resume(const Context &context);
  /// Makes no more CUDA calls, so that the context can end.
  void pause();
  bool isIn(CUcontext context) const { return home && home->handle() == context; }
  bool isAlive() const { return home && home->isAlive(); }

  EventRings::Marks reserved();
  /// Sends the events before the marks into the pipeline or, unless they are known to be finished,
  /// as many as are ready.
  void flush(const EventRings::Marks &marks, bool areFinished);

private:
  enum class Round { Moved, Idle, Blocked };
  Round round(bool isFlushing);
  /// Null if none comes back from the pipeline in time.
  std::shared_ptr<uint64_t> borrowBuffer();
  void run();

  const Settings &settings;
  EventPipeline &pipeline;

  std::mutex mutex; ///< For the members down to the next.
  EventRings rings;
  std::optional<Context> home;
  bool isRunning = false, hasThread = false;

  size_t bufferWords;
  PinnedWords buffers;
  std::mutex bufferMutex;
  std::condition_variable bufferReturned;
  std::vector<uint64_t *> freeBuffers;
};

} // namespace gpuinst
