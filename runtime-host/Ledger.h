// The host's running totals: all that has been read from the devices, less what the program asked
// to leave out, and all that is known to be missing.
#pragma once

#include "runtime-host/Allocations.h"
#include "runtime-host/EventPipeline.h"
#include "runtime-host/ProfileBuilder.h"
#include "runtime-host/Stacks.h"
#include "runtime-host/Streams.h"
#include "runtime-host/Timelines.h"

namespace gpuinst {

class Ledger {
public:
  /// The totals of one module, over every context and every time that it was loaded.
  struct Account {
    explicit Account(std::string_view manifestBytes) : manifest(manifestBytes) {}
    Manifest manifest;
    Counts counts;
    /// By kernel id: the CPU stack of each row after the first.
    std::map<uint32_t, std::vector<Stacks::Id>> stacks;
    /// In the order in which their memories were zeroed.
    std::map<uint64_t, MapReading> mapReadings;
    uint64_t nextMapReading = 0;
  };

  Ledger(const Settings &settings, bool isForked) : trace(settings, settings.tracePath(isForked)) {
    events.handle(probeEvent, std::bind_front(&Streams::take, &streams));
  }

  /// Throws std::runtime_error for a manifest that cannot be read.
  Account &account(const std::string &manifestBytes);

  /// Books the difference between two readings of a block, unless recording is off.
  void book(Account &account, const Counts &before, const Counts &now) const;

  /// Forgets the counts and losses so far.
  void reset();

  Profile profile() const;

  bool isRecording = true;
  Footprints footprints;
  Stacks stacks;
  Timelines timelines;
  Streams streams;
  TraceWriter trace;
  Allocations allocations{trace};
  EventPipeline events{trace};
  std::map<int, std::string> devices;
  std::set<std::string> losses;       ///< Each makes the profile incomplete.
  std::set<std::string> remarks;      ///< Notes that do not.
  std::set<std::string> plainKernels; ///< Mangled names of those launched from other modules.

private:
  void addCallers(Profile &profile) const;

  std::map<std::string, Account> accounts;
};

} // namespace gpuinst
