// Reads the memory traces of policy `trace`, from a file or while the program runs. It needs C++17,
// and -lgpuinst-trace -lzstd.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace gpuinst::trace {

enum class Direction : uint8_t { Load, Store, Atomic };
enum class Space : uint8_t { Global, Shared };

struct SourceLine {
  std::string file;
  unsigned line = 0;
  std::string function;
};

/// One load, store or atomic of the machine. An unrolled loop has several for one source line.
struct Site {
  uint32_t index = 0; ///< Counts the trace's sites, from 0.
  SourceLine source;
  std::vector<SourceLine> inlinedAt; ///< The calls that inlined it, innermost first.
  unsigned width = 0;                ///< Bytes per lane.
  Direction direction = Direction::Load;
  Space space = Space::Global;
};

struct Launch {
  uint64_t index = 0; ///< Counts the trace's launches, from 0.
  /// Both are "<unknown kernel>", and the sizes 0, when the trace lacks the launch's start.
  std::string kernel, mangledName;
  unsigned device = 0;
  std::array<unsigned, 3> grid{}, block{};
  uint64_t time = 0; ///< The device's, in nanoseconds.
  /// How many calls of onAllocation and onFree stand for what the program did before it.
  uint64_t notes = UINT64_MAX;
};

struct Allocation {
  uint64_t id = 0; ///< Never used twice in a trace.
  uint64_t address = 0, bytes = 0;
  std::string kind; ///< Such as "device" or "pinned".
  std::string name, elementType;
  uint64_t elementBytes = 0;   ///< 0 when unknown.
  std::vector<uint64_t> shape; ///< In elements, outermost first. Empty when unknown.
  SourceLine source;
};

/// One request: what the lanes of a warp do at a site, together.
struct Access {
  const Site *site = nullptr;     ///< Lasts as long as the reading.
  const Launch *launch = nullptr; ///< Lasts as long as the callback.
  uint64_t block = 0;             ///< x + gridDim.x * (y + gridDim.y * z)
  unsigned warp = 0;              ///< In its block.
  uint32_t lanes = 0;             ///< A bit for each active lane, and never 0.
  /// When the warp left the site's basic block or, in a run, entered the loop.
  uint64_t time = 0;
  /// By lane. Those of inactive lanes mean nothing. A shared address is an offset.
  std::array<uint64_t, 32> addresses{};
  /// Set when the device found that each active lane is at addresses[0] + lane * stride.
  bool isStrided = false;
  int64_t stride = 0;
};

/// Accesses that one warp makes in turn, `trips` times over, with the same lanes. Code outside
/// loops gives runs of one trip.
struct Run {
  struct Member {
    Access first;     ///< On the first trip.
    int64_t step = 0; ///< What each trip adds to all its addresses.
  };
  std::vector<Member> members;
  uint64_t trips = 1;
};

struct Summary {
  uint64_t launches = 0, requests = 0, threadAccesses = 0; ///< Those that were read.
  uint64_t droppedRequests = 0;                            ///< Unknown, and 0, if it is cut off.
  bool isCutOff = false;          ///< It was read up to its last whole chunk.
  std::vector<std::string> notes; ///< Why anything is missing, one sentence each.

  bool isComplete() const { return notes.empty(); }
};

/// The calls come one at a time, in the order of each device's time. A launch comes before its
/// accesses, and after the allocations and frees that the program made before it.
class Listener {
public:
  virtual ~Listener() = default;

  virtual void onAccess(const Access &) {}
  /// Calls onAccess for each access of the run. Override it to take the run whole.
  virtual void onRun(const Run &run);
  virtual void onLaunch(const Launch &) {}
  /// Comes again, with the same id, when the program gives a name or a shape.
  virtual void onAllocation(const Allocation &) {}
  /// Kernels of other streams may still be using memory that was freed in stream order.
  virtual void onFree(uint64_t /*id*/) {}
  /// The program called gpuinst_reset, so its profile leaves out the launches so far.
  virtual void onReset() {}
  virtual void onEnd(const Summary &) {}
};

/// Throws std::runtime_error for a file that is no trace, is damaged, or is of a later version.
Summary read(const std::string &path, Listener &listener);

/// Hands this process's trace to the listener from now on, mostly on other threads. Kernels wait
/// for a slow listener, so it must not call CUDA or gpuinst. It has had everything when
/// gpuinst_flush returns, and is used until after static destructors have run. Returns false in a
/// program without the runtime.
bool listen(Listener &listener);

} // namespace gpuinst::trace
