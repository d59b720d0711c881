// The events in device code, and the functions of runtime-device/ that run at them.
//
// A hook that takes `lanes` is called by exactly those lanes of a warp, together.

def KernelEntry : Event<"a thread starts a kernel">;
def FunctionEntry : Event<"a thread enters a function that was not inlined">;
def Branch : Event<"a warp reaches the end of a block">;
def LoopEntry : Event<"a warp reaches a loop whose trips are known, which is measured in advance">;
def LoopExit : Event<"a warp leaves a loop, with its back-edges counted in a register">;
def GlobalAccess : Event<"a load, store or atomic in global memory">;
def SharedAccess : Event<"a load, store or atomic in shared memory">;

defvar anywhere = [FunctionEntry, Branch, LoopEntry, LoopExit, GlobalAccess, SharedAccess];
defvar lanes = Field<U32, "lanes">;
defvar width = Field<U32, "width">;
defvar address = Field<U64, "address">;
defvar expected = Field<U32, "expected">;

def Layout : Record<"The constant that tells the hooks about their module.", [
  Field<Words, "storage", "the address of the Storage">,
  Field<U32, "tableWords">,
  Field<U32, "counterWords">]>;

// How an access passes through the banks of shared memory.
def bankLoad : Constant<U32, 0, "Lanes that read one word share a pass, and wide ones may pair up.">;
def bankStore : Constant<U32, 1, "Lanes that touch one word share a pass.">;
def bankAtomic : Constant<U32, 2, "Every lane of a bank takes its own pass.">;
def bankCompareAndSwap : Constant<U32, 3, "Every lane of a bank takes two passes.">;
def bankRetryLoop : Constant<U32, 4, "A load and a compare-and-swap, until every lane has won.">;

// What a hook should expect, which chooses its code and never changes its result.
def expectRegular : Constant<U32, 0, "Addresses that follow a pattern.">;
def expectScattered : Constant<U32, 1, "Addresses that follow none.">;
def expectRare : Constant<U32, 2, "To run seldom, so that its size matters more than its time.">;

def fallingGap : Constant<U32, 1, "The gap of a lane whose address is below the one before.">;

def active_lanes : Hook<anywhere, U32, [], "The lanes that are here together.">;
def leads : Hook<anywhere, Bool, [lanes], "Whether this is the lowest of the lanes.">;
def is_alone : Hook<anywhere, Bool, [lanes], "Whether the lanes are this one and no other.">;
def vote : Hook<anywhere, U32, [lanes, Field<Bool, "choice">], "The lanes whose choice is true.">;
def rejoin : Hook<[LoopEntry, LoopExit], Void, [lanes], "Waits for the lanes.">;
def sum : Hook<[GlobalAccess], U32, [lanes, Field<U32, "value">], "The sum over the lanes.">;
def shard : Hook<anywhere, Words, [], "The counters that this lane should add to.">;
def add : Hook<anywhere, Void, [Field<Words, "counter">, Field<U64, "amount">],
  "Adds to a counter.">;


def launch : Hook<[KernelEntry], Void, [Field<U32, "table">, Field<U32, "firstCounter">],
  "Records the launch's shape, and adds its warps and threads to two counters.">;
def is_first_block : Hook<[KernelEntry], Bool, [], "Whether this is the grid's first thread block.">;
def has_whole_rows : Hook<anywhere, Bool, [], "Whether threadIdx.x rises by one along every warp.">;
def further_blocks : Hook<anywhere, U64, [], "The grid's thread blocks, less one.">;
def announce : Hook<[KernelEntry], Void, [Field<U32, "kernelId">],
  "Tells the functions that this grid calls which kernel it is.">;
def claim_row : Hook<[FunctionEntry], U32, [Field<U32, "table">, Field<U32, "rows">],
  "The row of a function's counters that belongs to the running kernel.">;

def least : Hook<[LoopEntry], U64, [lanes, Field<U64, "value">, Field<Bool, "isWide">],
  "The least value among the lanes. Values have 32 bits unless isWide.">;
def agree : Hook<[Branch], Bool, [lanes, Field<U32, "value">], "Whether the lanes have one value.">;
def departure : Hook<[LoopExit], U32, [lanes, Field<U64, "moment">, Field<Bool, "isWide">],
  [{For the lowest of the lanes that left a loop at one moment: twice their number, plus one if they
were the last. Zero for the others.}]>;

def is_strided : Hook<[GlobalAccess], Bool,
  [lanes, address, Field<I32, "stride">, Field<U32, "shifts">, Field<Bool, "isKnown">],
  [{Whether all 32 lanes are `stride` bytes apart, which may be known, and, where it changes the cost,
they start at a sector and the shifts, or-ed together, are whole sectors.}]>;
def gap : Hook<[GlobalAccess], U32, [lanes, address],
  "How far below this lane's address the one before lies, in a form for opens_sector. Zero if equal.">;
def even_gap : Hook<[GlobalAccess], U32, [lanes, Field<U32, "stride">],
  "The same, where each lane of the warp is known to be `stride` bytes above the last.">;
def opens_sector : Hook<[GlobalAccess], U32, [Field<U32, "address">, Field<U32, "gap">],
  "1 for exactly one of the lanes that touch each sector, else 0. No lane's gap may be falling.">;
def peers : Hook<[GlobalAccess], U32, [lanes, Field<U32, "value">, expected],
  "The lanes that have this one's value.">;
def offset_peers : Hook<[GlobalAccess], U32, [lanes, Field<U32, "address">, width],
  "The lanes that are at this one's place in their sectors.">;
def repeat_peers : Hook<[GlobalAccess], U32, [lanes, Field<U32, "sameAddress">],
  "The lanes whose address as many lower lanes have too. An atomic serves them together.">;
def bypass_sectors : Hook<[GlobalAccess], U32, [lanes, Field<U64, "source">, Field<U32, "destination">],
  "The sectors of a copy to shared memory that bypasses L1.">;
def bypass_wavefronts
    : Hook<[SharedAccess], U32, [lanes, Field<U64, "source">, Field<U32, "destination">],
  "Its wavefronts, in the form that `wavefronts` gives.">;

def steps_over_banks : Hook<[SharedAccess], Bool, [Field<U32, "address">, Field<I32, "stride">],
  "Whether the active lanes are in the banks that they would be in at `stride` bytes apart.">;
def wavefronts : Hook<[SharedAccess], U32,
  [lanes, Field<U32, "address">, width, Field<U32, "rule">, Field<U32, "spanBits">, expected],
  [{The ideal wavefronts times 65536, plus the further ones that conflicts cost. No two addresses are
2^spanBits bytes apart, or more.}]>;
