// What one run measured: the model that the runtime fills, the JSON file stores and reports read.
#pragma once

#include "report/Arrays.h"
#include "report/Histogram.h"
#include "report/Maps.h"
#include "report/Position.h"
#include "report/Timeline.h"

#include <gpuinst/Schema.h>

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace gpuinst {

/// A value for each metric.
class Figures {
public:
  uint64_t &operator[](Metric metric) { return values[static_cast<unsigned>(metric)]; }
  uint64_t operator[](Metric metric) const { return values[static_cast<unsigned>(metric)]; }
  bool operator==(const Figures &) const = default;

private:
  std::array<uint64_t, metricTable.size()> values{};
};

inline constexpr unsigned mostThreadsInBlock = 1024;

/// A term of an address: `threadIdx[axis] / divisor % modulus * bytes`.
struct Step {
  unsigned axis = 0, divisor = 1, modulus = mostThreadsInBlock;
  std::optional<int32_t> bytes; ///< Empty when unknown.
  bool sampled = false;         ///< It comes from the kernel's arguments, and was read in the run.
  auto operator<=>(const Step &) const = default;
};

/// How the compiler expects the lanes of an access to lie. Unlike its cost, this is not measured.
struct Pattern {
  std::string access; ///< "load", "store" or "atomic".
  bool shared = false;
  bool indirect = false; ///< The address depends on data, so that there are no steps.
  unsigned width = 0;
  unsigned offset = 0; ///< The constant in the address, modulo a sector.
  std::vector<Step> steps;
  uint64_t requests = 0;
};

/// One source line, reached through one chain of inlined calls.
struct Line {
  Position position;
  std::vector<Position> inlinedAt; ///< The calls that inlined it, innermost first.
  Figures figures;                 ///< Metrics of Scope::Line.
  std::vector<Pattern> patterns;   ///< Only where sectors or wavefronts are wasted.
};

struct Function {
  Position position; ///< Of its definition.
  uint64_t calls = 0;
  bool exact = true; ///< False when the optimiser hid calls, so that `calls` is a lower bound.
};

struct Loop {
  Position position;
  unsigned column = 0;
  uint64_t entries = 0, trips = 0;
  bool exact = true; ///< False when the optimiser hid entries or trips.
};

/// An operation that ran, but whose cost is in no figure.
struct Unmeasured {
  Position position;
  std::vector<Position> inlinedAt;
  std::string what;
  uint64_t requests = 0;
};

struct Load {
  Spot spot;
  std::optional<Spot> loop; ///< The innermost that optimisation left around it.
  Figures figures;          ///< Metrics of Scope::Load.
  Histogram latency;        ///< In cycles. Empty on the simulator.
};

struct Prefetch {
  struct Use {
    Spot load;
    uint64_t lines = 0;
  };
  Spot spot;
  Figures figures; ///< Metrics of Scope::Prefetch.
  std::vector<Use> uses;
};

/// What a device offers to hide and to carry memory traffic.
struct MemorySystem {
  unsigned multiprocessors = 0, warpsPerMultiprocessor = 0, l2Bytes = 0;
  unsigned architecture = 0, clockKilohertz = 0; ///< 90 for sm_90, and an SM's peak clock.
  double bytesPerCycle = 0; ///< Of device memory at its peak, per cycle of an SM.
};

/// A node of a tree of call paths or of regions. A list of them has parents first.
struct Frame {
  std::string kind; ///< "function", "loop", "barrier", "recursion" or "region".
  std::string name; ///< Of a region.
  Position position;
  unsigned column = 0;   ///< Of a loop.
  unsigned callLine = 0; ///< Of a function: the line that calls it.
  unsigned depth = 0;
  uint64_t entries = 0, trips = 0;         ///< Per thread. A region has neither.
  uint64_t warpEntries = 0, warpTrips = 0; ///< Per warp.
  bool exact = true;                       ///< False when the optimiser hid entries or trips.
  /// Summed over warps, its children's included. Empty when simulated, or too short to time.
  std::optional<uint64_t> cycles;
  Histogram histogram; ///< A loop's trips per entry of a thread, or a region's cycles per entry.
};

/// The launches of a kernel from one CPU stack.
struct Caller {
  std::vector<Position> stack; ///< Outermost first, and empty when unknown.
  uint64_t launches = 0;
  std::vector<Frame> frames;
  std::vector<Line> lines;
};

struct Shape {
  std::array<unsigned, 3> grid{}, block{};
  unsigned dynamicSharedBytes = 0;
  uint64_t launches = 0;
};

/// What a kernel takes from an SM.
struct Resources {
  unsigned registers = 0;
  unsigned stackBytes = 0;            ///< Local memory per thread, spills included.
  std::optional<unsigned> spillBytes; ///< ptxas's figure, which only the plain kernel has.
  std::optional<double> occupancy;    ///< Theoretical, 0 to 1, for the most launched shape.
  bool operator==(const Resources &) const = default;
};

/// A line whose widest global or shared access is narrower in clang's build than in nvcc's.
struct NarrowAccess {
  Position position; ///< Only the file's name is to be relied on, not its folder.
  bool shared = false;
  unsigned bytes = 0, nvccBytes = 0;
  bool operator==(const NarrowAccess &) const = default;
};

/// A kernel as each compiler builds it, without hooks.
struct NvccComparison {
  Resources clang, nvcc;
  std::vector<NarrowAccess> narrowAccesses;
  bool operator==(const NvccComparison &) const = default;
};

/// How the ranks of a merged profile shared a kernel's work.
struct Balance {
  uint64_t ranks = 0; ///< Those that ran the kernel.
  double leastWork = 0, mostWork = 0;
  std::string busiest; ///< The profile with the most.
};

struct Kernel {
  std::string name; ///< Demangled.
  std::string mangledName;
  std::set<Policy> policies;
  uint64_t launches = 0;
  std::vector<Shape> shapes; ///< Most launched first. Launches of further shapes are not listed.
  std::optional<Resources> plain, instrumented;                 ///< Empty when unknown.
  unsigned plainInstructions = 0, instrumentedInstructions = 0; ///< Code size in IR.
  std::vector<Line> lines;
  std::vector<Function> functions;
  std::vector<Loop> loops;
  std::vector<Unmeasured> unmeasured;
  unsigned samplePeriod = 0; ///< Of loads and prefetches.
  std::vector<Load> loads;
  std::vector<Prefetch> prefetches;
  std::optional<MemorySystem> memorySystem;
  std::vector<Frame> frames; ///< The kernel's tree, then those of functions with unknown callers.
  std::vector<Frame> regions;
  std::vector<Caller> callers;
  std::optional<double> hookCycles; ///< What timing one stay in a frame cost, and was taken off.
  std::optional<Timeline> timeline;
  std::optional<Balance> balance;
  std::optional<NvccComparison> nvcc;
  std::vector<ProbeMap> maps;
};

struct SourceFile {
  std::string path;
  uint32_t checksum = 0; ///< CRC-32 of its bytes when compiled; 0 when unknown.
  bool isLibrary = false;
};

/// A kernel or function that was left uninstrumented.
struct Skipped {
  std::string name, reason;
};

/// Among the notes of a profile that a later one will replace.
inline constexpr const char *snapshotNote =
    "This is a snapshot, taken while the program was running.";

struct Profile {
  std::string program;
  std::vector<std::string> devices; ///< Names of the devices that ran instrumented kernels.
  bool simulated = false;
  bool complete = true;           ///< False where data is missing; `notes` then says why.
  std::vector<std::string> notes; ///< One sentence each.
  std::vector<Kernel> kernels;
  std::vector<SourceFile> files;
  std::vector<Skipped> skipped;
  std::vector<HostLaunch> hostLaunches; ///< The first few, of the first rank.
  std::optional<TraceAnalysis> trace;
  uint64_t ranks = 1; ///< The number of runs that were merged into it.
};

} // namespace gpuinst
