// What an instrumented device module holds for the host to read.
//
// Its data is one block of 64-bit words: `tableWords` of tables, then shards of `counterWords`
// counters each. A counter's value is its sum over the shards, modulo 2^64.
//
// Its manifest turns counters into figures. It is a ManifestHeader, then the arrays that the header
// counts, in the header's order. A string is the offset of NUL-terminated text in the last array.

def manifestSymbol : Symbol<"__gpuinst_manifest_", "The manifest.">;
def storageSymbol : Symbol<"__gpuinst_storage_", "A Storage, which the host may overwrite.">;
def builtInBlockSymbol
    : Symbol<"__gpuinst_block_", "A zeroed block with one shard, where Storage points at first.">;

def manifestMagic : Constant<U32, 0x49555047, "Opens a manifest.">;
def shapeSlots : Constant<U32, 32, "Launch shapes kept per kernel.">;

def Storage : Record<"Where the hooks write.", [
  Field<Words, "block">,
  Field<U64, "shardMask", "the number of shards, a power of two, less one">,
  Field<Words, "channel", "null until the host gives the module one">,
  Field<U32, "firstEvent", "what the host adds to the module's types of event">,
  Field<U32, "reserved">]>;

def LaunchTable : Record<"Opens a kernel's table. `shapeSlots` ShapeSlots follow it.", [
  Field<U64, "launches", "all launches, also those whose shape found no slot">,
  Field<U64, "stackRow", "the host sets it before a launch, in the launch's stream">,
  Field<U64, "traceWord", "likewise: twice a LaunchEvent's notes, plus one not to trace it">]>;

def ShapeSlot : Record<"The launches of one shape. Unused while `launches` is zero.", [
  Field<U64, "grid", "x | y << 32 | z << 48">,
  Field<U64, "block", "x | y << 12 | z << 24 | dynamic shared bytes << 32">,
  Field<U64, "launches">]>;

def ManifestHeader : Record<"Opens a manifest.", [
  Field<U32, "magic">,
  Field<U32, "abi", "abiVersion of the compiler">,
  Field<U32, "policies", "bit i is set when Policy i is on">,
  Field<U32, "architecture", "90 for sm_90">,
  Field<U32, "tableWords", "a multiple of 16">,
  Field<U32, "counterWords", "a multiple of 16">,
  Field<U32, "terms">,
  Field<U32, "figures">,
  Field<U32, "callees">,
  Field<U32, "functions">,
  Field<U32, "places">,
  Field<U32, "files">,
  Field<U32, "skips">,
  Field<U32, "stringBytes">,
  Field<U32, "samplePeriod", "of the policies that sample">,
  Field<U32, "events", "EventRecords, which with the rest come before the strings">,
  Field<U32, "sites">,
  Field<U32, "maps">,
  Field<U32, "mapFields">]>;

def TermRecord : Record<"One step of deriving values: value[target] += coefficient * value[source].", [
  Field<U32, "target">,
  Field<U32, "source">,
  Field<I64, "coefficient">]>;

def FigureRecord : Record<"Contributes (value[value] >> shift) * factor to a metric at a place.", [
  Field<U32, "place">,
  Field<U32, "metric">,
  Field<U32, "value">,
  Field<U32, "shift">,
  Field<U32, "factor">]>;

def CalleeRecord : Record<[{Calls of a later function of the same kernel, which does not count its own
entries. The two values add to its first two counters.}], [
  Field<U32, "function">,
  Field<U32, "warps">,
  Field<U32, "threads">]>;

def FunctionRecord : Record<[{A kernel, or a function that was not inlined. It has a row of counters
for each kernel that runs it. A row's values are its counters, then zeros up to `values`, and then
the function's terms applied in order.}], [
  Field<U32, "name", "string, mangled">,
  Field<U32, "isKernel">,
  Field<U32, "kernelId", "of the kernel that owns the only row, or 0 when rows are claimed">,
  Field<U32, "table", [{word offset of a kernel's LaunchTable; for claimed rows, of the id of each
row's kernel. The last claimed row has no id: it takes the work of unknown kernels}]>,
  Field<U32, "rows">,
  Field<U32, "firstCounter", "of row 0; the other rows follow">,
  Field<U32, "counters", "per row">,
  Field<U32, "values">,
  Field<U32, "firstTerm">,
  Field<U32, "terms">,
  Field<U32, "firstFigure">,
  Field<U32, "figures">,
  Field<U32, "firstCallee">,
  Field<U32, "callees">,
  Field<U32, "plainRegisters", "of the kernel without hooks; 0 when this and the next are unknown">,
  Field<U32, "plainStackBytes", "local memory per thread, spills included">,
  Field<U32, "plainSpillBytes">,
  Field<U32, "plainInstructions", "IR instructions before the hooks">,
  Field<U32, "instructions", "IR instructions with the hooks">]>;

def PlaceRecord : Record<"A source position, with the chain of calls that inlined it.", [
  Field<U32, "file", "index of a FileRecord">,
  Field<U32, "line">,
  Field<U32, "column", "only for loops, loads and prefetches, else 0">,
  Field<U32, "function", "string, mangled or plain">,
  Field<U32, "caller", "one more than the index of the call's place, or 0">,
  Field<U32, "frame", "functionFrame or one of its kin, or 0">,
  Field<U32, "note", "string: what an unmeasured operation is, or a pattern in JSON">,
  Field<U32, "related", "one more than the index of a load's loop or of a served load, or 0">]>;

def FileRecord : Record<"A source file.", [
  Field<U32, "path", "string, absolute">,
  Field<U32, "checksum", "CRC-32 of its bytes when compiled, or 0 if it could not be read">,
  Field<U32, "isLibrary", "set for system and toolkit headers">]>;

def SkipRecord : Record<"A kernel or function that was left alone.", [
  Field<U32, "name", "string, mangled">,
  Field<U32, "reason", "string">]>;
