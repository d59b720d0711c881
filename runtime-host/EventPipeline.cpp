#include "runtime-host/EventPipeline.h"

#include "runtime-host/Threads.h"

#include <fmt/format.h>

#include <algorithm>
#include <sched.h>
#include <utility>

namespace gpuinst {

unsigned EventPipeline::workers() {
  constexpr int most = 12, others = 2; // The program's thread, and the drain.
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp(CPU_COUNT(&cores) - others, 1, most);
}

void EventPipeline::handle(uint32_t kind, Handler handler) { handlers[kind] = std::move(handler); }

uint32_t EventPipeline::firstType(const Manifest &manifest) {
  const std::lock_guard lock(mutex);
  if (const auto known = firstTypes.find(&manifest); known != firstTypes.end())
    return known->second;
  if ((types->size() + manifest.events.size()) >> eventTypeBits)
    throw std::runtime_error("the program has too many types of event");
  auto longer = std::make_shared<Types>(*types);
  for (const EventRecord &record : manifest.events)
    longer->push_back({&manifest, record});
  return firstTypes[&manifest] = std::exchange(types, longer)->size();
}

void EventPipeline::setRecording(bool isOn) {
  const std::lock_guard lock(mutex);
  isRecording = isOn;
}

void EventPipeline::submit(Batch batch) {
  const std::lock_guard lock(mutex);
  if (!isRecording || batch.pieces.empty())
    return;
  jobs.push_back({std::move(batch), types, submitted++});
  jobAdded.notify_one();
  if (threads < std::min<uint64_t>(submitted - ended, workers())) {
    startThread([this] { work(); });
    ++threads;
  }
}

void EventPipeline::work() {
  trace::EventEncoder encoder;
  for (;;) {
    std::unique_lock lock(mutex);
    jobAdded.wait(lock, [&] { return !jobs.empty(); });
    const Job job = std::move(jobs.front());
    jobs.pop_front();
    lock.unlock();
    try {
      process(job, encoder);
    } catch (const std::exception &error) {
      awaitTurn(job);
      const std::lock_guard failing(mutex);
      losses.insert(fmt::format("Some events are missing: {}.", error.what()));
    }
    lock.lock();
    ++ended;
    jobEnded.notify_all();
  }
}

void EventPipeline::awaitTurn(const Job &job) {
  std::unique_lock lock(mutex);
  jobEnded.wait(lock, [&] { return ended == job.turn; });
}

void EventPipeline::process(const Job &job, trace::EventEncoder &encoder) {
  const Types &known = *job.types;
  size_t words = 0;
  for (const trace::Piece piece : job.batch.pieces)
    words += piece.size();
  encoder.start(job.batch.device, words, known.size());
  std::vector<trace::Event> others;
  for (const trace::Piece piece : job.batch.pieces)
    trace::forEachEvent(piece, [&](const trace::Event &event) {
      if (event.type() >= known.size())
        trace::damaged();
      if (known[event.type()].record.kind <= runEvent)
        encoder.add(event);
      else
        others.push_back(event);
    });
  const bool isTraced = !encoder.typesUsed().empty();
  const std::string chunk = isTraced ? packChunk(trace::ChunkKind::Events, encoder.finish()) : "";

  awaitTurn(job);
  if (isTraced)
    writer.write(chunk, encoder.typesUsed(), known);
  for (const trace::Event &event : others) {
    const auto &[manifest, record] = known[event.type()];
    handlers.at(record.kind)(*manifest, record, event, job.batch.device);
  }
}

std::set<std::string> EventPipeline::wait(Settings::Seconds patience) {
  std::unique_lock lock(mutex);
  std::set<std::string> reasons;
  for (const uint64_t last = submitted; ended < last && reasons.empty();)
    if (!jobEnded.wait_for(lock, patience, [&, before = ended] { return ended != before; }))
      reasons.insert("Some events are missing: their writer or a listener has stopped.");
  reasons.insert(losses.begin(), losses.end());
  return reasons;
}

} // namespace gpuinst
