// The user's options, checked.
#pragma once

#include <gpuinst/Schema.h>
#include <llvm/Support/SpecialCaseList.h>

#include <memory>
#include <optional>

namespace llvm {
class LLVMContext;
}

namespace gpuinst {

inline constexpr unsigned mostPrefetchIterations = 1 << 20;

/// How to get a load's data early.
struct Lead {
  enum class Kind {
    Iterations, ///< Prefetch so many iterations ahead.
    Bytes,      ///< Prefetch so many bytes ahead.
    Batch,      ///< Read the data of so many iterations into L1 at once.
  };
  Kind kind = Kind::Iterations;
  unsigned amount = 0; ///< 0 for none.
};

/// What -gpuinst-prefetch asks for.
struct PrefetchRequest {
  Lead lead;
  std::string profile; ///< When set, it has a lead for each load.
};

struct Settings {
  unsigned policies = 0; ///< Bit i is set when Policy i is on.
  bool isPlain = false;  ///< Measure every block and access where it runs.
  std::unique_ptr<llvm::SpecialCaseList> selection;
  /// The kinds of entry (kernel, fun, src) for which the selection names what to measure.
  std::vector<std::string> narrowedKinds;
  bool tracesShared = false;
  unsigned samplePeriod = 64;
  std::optional<PrefetchRequest> prefetch;
  std::vector<std::string> probes; ///< Their files.

  bool has(Policy policy) const { return policies >> static_cast<unsigned>(policy) & 1; }
  /// Whether anything is to be told in the source's calls or iterations. Marks can disturb the
  /// optimiser a little, and a profile knows the unrolling without them.
  bool needsMarks() const {
    return has(Policy::Count) || has(Policy::Calls) || has(Policy::Latency) ||
           (prefetch && prefetch->profile.empty());
  }
};

/// Whether prefetches are to be inserted and nothing measured.
bool onlyPrefetches();
/// Whether the user names the policy, for those who ask before the options are checked.
bool isChosen(Policy policy);

/// The files of the probes, likewise. Nothing if one is unknown.
std::vector<std::string> chosenProbes();

/// Reports a bad option as a compile error, and then returns nothing.
std::optional<Settings> readSettings(llvm::LLVMContext &context);

} // namespace gpuinst
