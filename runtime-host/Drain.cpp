#include "runtime-host/Drain.h"

#include "runtime-host/Threads.h"

#include <utility>

using namespace std::chrono_literals;

namespace gpuinst {
namespace {

/// An SM fills a ring of the usual size in about four times the longest.
constexpr std::chrono::microseconds shortestPause = 16us, longestPause = 1024us;

} // namespace

Drain::Drain(Context &context, CUmemoryPool pool, CUdeviceptr channel, const Settings &settings,
             EventPipeline &pipeline)
    : settings(settings), pipeline(pipeline), rings(context, pool, channel, settings),
      bufferWords(std::min(rings.words(), trace::mostChunkWords)),
      buffers(bufferWords * (EventPipeline::workers() + 2)) {
  for (size_t first = 0; first < buffers.words.size(); first += bufferWords)
    freeBuffers.push_back(&buffers.words[first]);
}

bool Drain::resume(const Context &context) {
  const std::lock_guard lock(mutex);
  bool isKept = true;
  if (!isAlive() || !isIn(context.handle())) {
    if (isAlive()) {
      const Visit scope(home->handle());
      buffers.unpin();
      rings.leave();
    }
    home.reset();
    Context own(context.handle(), *contextId(context.handle()), settings.timeout);
    buffers.pin();
    isKept = rings.enter(own);
    home = own;
  }
  isRunning = true;
  if (!std::exchange(hasThread, true))
    startThread([this] { run(); });
  return isKept;
}

void Drain::pause() {
  const std::lock_guard lock(mutex);
  isRunning = false;
}

std::shared_ptr<uint64_t> Drain::borrowBuffer() {
  std::unique_lock lock(bufferMutex);
  if (!bufferReturned.wait_for(lock, settings.stuckAfter(), [&] { return !freeBuffers.empty(); }))
    return nullptr;
  uint64_t *buffer = freeBuffers.back();
  freeBuffers.pop_back();
  return {buffer, [this](uint64_t *returned) {
            const std::lock_guard returning(bufferMutex);
            freeBuffers.push_back(returned);
            bufferReturned.notify_all();
          }};
}

Drain::Round Drain::round(bool isFlushing) {
  std::shared_ptr<uint64_t> buffer = borrowBuffer();
  if (!buffer)
    return Round::Blocked;
  if (!isFlushing)
    rings.expectDelay(true);
  const std::lock_guard lock(mutex);
  if (!(isFlushing || isRunning) || !isAlive())
    return Round::Idle;
  const Visit scope(home->handle());
  if (!rings.isConcurrent() && !isFlushing && !home->isIdle())
    return Round::Idle;
  if (pipeline.refusesAccesses())
    rings.refuseAccesses(*home);
  std::optional<std::vector<trace::Piece>> pieces = rings.take(*home, {buffer.get(), bufferWords});
  if (!pieces)
    return Round::Idle;
  pipeline.submit({unsigned(home->device()), std::move(*pieces), std::move(buffer)});
  return Round::Moved;
}

void Drain::run() {
  for (std::chrono::microseconds pause = shortestPause;;) {
    Round result = Round::Idle;
    try {
      result = round(false);
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch)
      // If it lasts, the next flush meets it too, and reports it.
    }
    rings.expectDelay(false);
    if (result != Round::Moved)
      std::this_thread::sleep_for(pause);
    pause = result == Round::Moved ? shortestPause : std::min(pause * 2, longestPause);
  }
}

EventRings::Marks Drain::reserved() {
  const std::lock_guard lock(mutex);
  const Visit scope(home->handle());
  return rings.reserved(*home);
}

void Drain::flush(const EventRings::Marks &marks, bool areFinished) {
  auto hasPassed = [&] {
    const std::lock_guard lock(mutex);
    return rings.hasPassed(marks);
  };
  if (const std::lock_guard lock(mutex); areFinished)
    rings.declareFinished(marks);
  for (Round result = Round::Moved; !hasPassed(); result = round(true)) {
    if (result == Round::Blocked)
      throw std::runtime_error("the writer or a listener of its events has stopped");
    if (result == Round::Idle && areFinished)
      throw std::runtime_error("its events are damaged");
    if (result == Round::Idle)
      return;
  }
}

} // namespace gpuinst
