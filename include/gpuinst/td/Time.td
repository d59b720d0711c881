// Policies `timeline` and `calls`, and regions: their figures, records and hooks.

// The channel: a ring of 64-bit words on each device, in which kernels leave messages for the host.
// A message starts at its position modulo `channelWords`. It does not wrap, but runs on into the
// `longestMessageWords` after the ring. The host zeroes a message before it releases it.

def channelWords : Constant<U32, 0x800000, "The size of the ring.">;
def longestMessageWords : Constant<U32, 0x20000, "The limit for one message.">;

def ChannelHeader : Record<"Opens a channel.", [
  Field<U64, "reserved", "the words that kernels have taken, since the start">,
  Field<U64, "released", "the words that the host has given back">]>;

def MessageHeader : Record<"Opens a message. It is zero until its writer gets to it.", [
  Field<U32, "words", "of the whole message, a multiple of 4">,
  Field<U32, "kernelId">]>;

// A channel's memory is its header, the words of Events.td, the timeline's quotas and directory, and the ring.
def quotasWord : Constant<U32, !add(gatesWord.value, gateWords.value),
  "Per kernel id, modulo their number: the warps recorded so far.">;
def quotaWords : Constant<U32, 1024, "The number of quotas.">;
def directoryWord : Constant<U32, !add(quotasWord.value, quotaWords.value),
  "Per grid id, modulo their number: where the launch's message is.">;
def directoryWords : Constant<U32, 16384, "The entries in a copy of the directory.">;
def directoryCopies : Constant<U32, 16, "Spread the reads of a launch's warps over the L2 cache.">;
def ringWord : Constant<U32,
  !add(directoryWord.value, !mul(directoryWords.value, directoryCopies.value)), "The ring.">;

def LaunchMessage : Record<[{One launch under `timeline`. A MessageHeader comes before it. After it
come the SmRecords of `sms` SMs and `warpRecords` WarpRecords.}], [
  Field<U64, "gridId">,
  Field<U64, "grid", "as in a ShapeSlot">,
  Field<U64, "block", "as in a ShapeSlot">,
  Field<U64, "opened", "the device's time when the launch's first thread wrote this">,
  Field<U32, "firstBlocks", "these are timed in full, as are twice as many at the end">,
  Field<U32, "warpRecords", "one for each warp of those blocks, in order, or none">,
  Field<U64, "endThreads", "the threads of those blocks, each counted once">,
  Field<U32, "sms">,
  Field<U32, "smSpacing", "each SM has room for so many SmRecords, and uses the first">]>;

def tickBits : Constant<U32, 5, [{A warp holds its start in one register, as 31 bits of ticks of so
many bits of nanoseconds. Its duration therefore wraps at 68 seconds.}]>;

def SmRecord : Record<"What one SM did for a launch. Times are the device's, in nanoseconds.", [
  Field<U64, "invertedStart", "the complement of the earliest start of a warp">,
  Field<U64, "end">,
  Field<U64, "threadTime", "the durations of the warps, each times its threads">,
  Field<U64, "endThreads", "those of the message's endThreads that have finished here">]>;

def WarpRecord : Record<"One warp of a launch.", [
  Field<U64, "start">,
  Field<U64, "durationAndSm", "duration << 16 | SM">]>;

// What a place is in a tree of frames, where its `caller` is its parent. Other places have 0.
def functionFrame : Constant<U32, 1, "A function, inlined or not.">;
def loopFrame : Constant<U32, 2, "A loop of the source.">;
def barrierFrame : Constant<U32, 3, "A barrier.">;
def recursionFrame : Constant<U32, 4, "A call of a function that is further up the path.">;
def regionFrame : Constant<U32, 5, "A GPUINST_SCOPE, whose name is the note.">;
def siteFrame : Constant<U32, 6, "No frame, but the line that calls the function below it.">;
def fixedTripsFrame : Constant<U32, 7, "No frame, but the loop's entries that make `column` trips.">;

def stackRows : Constant<U32, 16, [{Under `calls`, a function with one kernel has a row for each CPU
stack that launches it. Row 0 takes the launches whose stack is unknown.}]>;
def shortestBase : Constant<I64, 0x4000000000000000, "A minimum is kept as its distance below this.">;

def Frame : Scope<"each call path and each region">;

class Timed<string text> : Metric<calls, Frame, text>;
def frame_entries : Timed<"times a thread entered the frame">;
def frame_warp_entries : Timed<"times a warp did">;
def frame_trips : Timed<"times a thread began a loop's body">;
def frame_warp_trips : Timed<"times a warp did">;
def frame_uncounted : Timed<"nonzero when the optimiser hid some entries or trips">;
def frame_cycles : Timed<"cycles that warps spent in the frame and below it">;
def frame_nested_cycles : Timed<"those of the cycles that recursion counted again">;
def frame_timings : Timed<"times a warp's stay in the frame was timed">;
def stack_launches : Timed<"launches, each of which times an empty frame">;
def hook_inner_cycles : Timed<"the cycles that those empty frames reported">;
def hook_outer_cycles : Timed<"the cycles that they added to the frame around them">;
def hook_trip_cycles : Timed<"the cycles that counting one loop's trips took in those launches">;
def frame_trip_counts : Timed<"times a warp counted the trips of a loop in the frame">;
let isPeak = true, isMaximum = true in {
  def region_longest : Timed<"the cycles of a region's longest stay">;
  def region_shortest : Timed<"shortestBase less the cycles of its shortest">;
}
let isHistogram = true in {
  def frame_histogram : Timed<"a loop's trips per entry of a thread, or a region's cycles per stay">;
  def warp_durations : Metric<timeline, Frame, "nanoseconds from a warp's start to its end">;
}

def KernelExit : Event<"a thread ends">;
def FrameBorder : Event<"a warp passes into or out of a timed frame or a region">;

defvar start = Field<U64, "start">;
// The index of a counter in a shard.
defvar firstCounter = Field<U32, "firstCounter">;
// A warp can read a clock before it waits at the barrier that it has passed.
defvar isAfterBarrier = Field<Bool, "isAfterBarrier">;
// Times every warp of a large grid, where otherwise short ones in its middle are sampled.
defvar timesAll = Field<Bool, "timesAll">;

defvar ticks = Field<U32, "ticks">;

def begin_warp : Hook<[KernelEntry], U32, [], "The device's time, in ticks.">;
def open_timeline : Hook<[KernelEntry], Void, [Field<U32, "kernelId">, timesAll],
  "Reserves the launch's message, in its first thread.">;
def choose_warp : Hook<[KernelEntry], U32, [ticks, timesAll],
  "The start, moved far back if the warp is to be timed however short it is.">;
def end_warp : Hook<[KernelExit], Void, [ticks, firstCounter, timesAll],
  "Adds the warp to its launch's message, and to a histogram.">;

def stack_row : Hook<[KernelEntry, FunctionEntry], U32, [Field<U32, "table">],
  "The row for the CPU stack that launched the kernel with this LaunchTable.">;
def calibrate : Hook<[KernelEntry], Void, [firstCounter],
  "Times the hooks in the launch's first warp. Adds to scratch, launches and the three costs.">;
def hold_counters : Hook<[KernelEntry, FunctionEntry], Words, [firstCounter],
  "The counter's address, found here and not where it is used.">;
def enter_frame : Hook<[FrameBorder], U64, [isAfterBarrier],
  "The clock in one of the lanes, and 0 in the others.">;
def leave_frame : Hook<[FrameBorder], Void, [start, counters, isAfterBarrier],
  "Adds the cycles since enter_frame.">;
def count_trips : Hook<[LoopExit], Void, [Field<U32, "tripsAndOne">, counters],
  "Adds each lane's trips to a histogram. A lane that passes 0 was not in the loop.">;

def enter_region : Hook<[FrameBorder], U64, [isAfterBarrier], "The clock.">;
def leave_region : Hook<[FrameBorder], Void, [start, counters, isAfterBarrier],
  "Adds the cycles since enter_region to a sum, a longest, a shortest and a histogram.">;
