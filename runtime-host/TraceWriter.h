// Makes the trace: describes the events' types, numbers the allocations and frees, sends the chunks
// to the file and to listeners in the program, and counts what the file could not take.
#pragma once

#include "report/Profile.h"
#include "runtime-host/Manifest.h"
#include "runtime-host/Settings.h"
#include "runtime-host/TraceFile.h"
#include "trace/Decoder.h"

#include <atomic>
#include <mutex>

namespace gpuinst {

/// What a type of event means.
struct EventSource {
  const Manifest *manifest;
  EventRecord record;
};

/// Safe to call from any thread.
class TraceWriter {
public:
  /// With an empty path, only listeners get the trace.
  TraceWriter(const Settings &settings, std::string path)
      : settings(settings), filePath(std::move(path)) {}

  /// Starts the file, if that has not been done.
  void open();
  /// Empty while there is no file.
  std::string path() const { return isOpen ? filePath : ""; }

  void note(const trace::Allocation &allocation);
  void noteFree(uint64_t id);
  /// `before` is the profile that is being forgotten.
  void noteReset(const Profile &before);
  /// The allocations and frees so far.
  uint64_t notes() const { return noteCount; }

  /// The reader gets the allocations that are live, and all that follows.
  void tap(trace::TapFunction *function, void *reader);

  /// Takes a chunk of events, with the types that it uses.
  void write(const std::string &chunk, const std::vector<uint32_t> &used,
             const std::vector<EventSource> &sources);
  /// Whether nobody takes any more.
  bool isRefusing() const { return isFull && !isTapped; }

  /// Ends the file for now, or for good, and tells the profile what it lacks. `gaps` are other
  /// reasons why events may be missing.
  void finish(Profile &profile, const std::set<std::string> &gaps, bool isFinal);

private:
  struct Tap {
    trace::TapFunction *function;
    void *reader;
    std::vector<std::string> backlog; ///< Records that only it has yet to get.
  };
  /// Counts the requests of the chunks that the file refused.
  struct Discards : trace::Listener {
    void onRun(const trace::Run &) override {}
    trace::Decoder decoder{*this};
  };

  void sendNotes();
  void sendRecords(const std::vector<std::string> &chunks);
  void send(const std::string &chunk);

  const Settings &settings;
  const std::string filePath;
  std::atomic<uint64_t> noteCount = 0, droppedBeforeReset = 0;
  std::atomic<bool> isOpen = false, isFull = false, isTapped = false;

  std::mutex recordMutex; ///< For the next four. It is never held for long.
  /// The contents of chunks that are yet to be sent, from before the newest tap and after it.
  std::vector<std::string> earlierRecords, records;
  std::map<uint64_t, trace::Allocation> live;
  std::vector<Tap> newTaps;

  std::timed_mutex outputMutex; ///< For the rest. A listener may never give it back.
  std::optional<TraceFile> file;
  std::vector<Tap> taps;
  std::set<uint32_t> described;
  Discards discards;
};

} // namespace gpuinst
