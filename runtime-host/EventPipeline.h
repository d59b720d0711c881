// Takes the batches of events that the drains copy. Several threads compress the trace's events,
// and then take turns, in the batches' order, to write them and to hand the others to handlers.
#pragma once

#include "runtime-host/TraceWriter.h"
#include "trace/EventCodec.h"

#include <condition_variable>
#include <deque>

namespace gpuinst {

/// Safe to call from any thread, and never destroyed once it has had a batch.
class EventPipeline {
public:
  struct Batch {
    unsigned device;
    std::vector<trace::Piece> pieces;
    std::shared_ptr<uint64_t> memory;
  };
  /// Called for one event at a time, in each warp's order.
  using Handler = std::function<void(const Manifest &, const EventRecord &, const trace::Event &,
                                     unsigned device)>;

  explicit EventPipeline(TraceWriter &writer) : writer(writer) {}
  static unsigned workers();

  /// Takes the events of a kind that is not the trace's. Call it before any kernel sends one.
  void handle(uint32_t kind, Handler handler);
  /// The number of the module's first type of event. The manifest must last.
  uint32_t firstType(const Manifest &manifest);

  /// Batches are thrown away while this is off.
  void setRecording(bool isOn);
  bool refusesAccesses() const { return writer.isRefusing(); }
  void submit(Batch batch);

  /// Waits for the batches so far, unless none ends for so long. Returns why any event is missing.
  std::set<std::string> wait(Settings::Seconds patience);

private:
  using Types = std::vector<EventSource>;
  struct Job {
    Batch batch;
    std::shared_ptr<const Types> types;
    uint64_t turn;
  };

  void work();
  void process(const Job &job, trace::EventEncoder &encoder);
  void awaitTurn(const Job &job);

  TraceWriter &writer;
  std::map<uint32_t, Handler> handlers;

  std::mutex mutex; ///< For all that follows.
  std::condition_variable jobAdded, jobEnded;
  std::map<const Manifest *, uint32_t> firstTypes;
  std::shared_ptr<const Types> types = std::make_shared<Types>();
  std::deque<Job> jobs;
  uint64_t submitted = 0, ended = 0;
  unsigned threads = 0;
  bool isRecording = true;
  std::set<std::string> losses;
};

} // namespace gpuinst
