// The maps of probes: how a manifest describes them, and the hooks that write them.
//
// A map with no capacity lives in its function's counters. The others lie one after another in a
// memory that the host gives each kernel. After the Storage comes a word for each function, and one
// for the kernels that were left alone: the address of that memory, or 0.

def MapRecord : Record<"A map of a probe. Its enumerations are those of <gpuinst/probe/Abi.h>.", [
  Field<U32, "probe", "string">,
  Field<U32, "name", "string">,
  Field<U32, "kind", "a MapKind">,
  Field<U32, "capacity", "in rows">,
  Field<U32, "rowWords", "a hash map's key is the first">,
  Field<U32, "firstWord", "in a kernel's memory for maps">]>;

def FieldRecord : Record<"A column of a map.", [
  Field<U32, "map", "index of a MapRecord">,
  Field<U32, "name", "string">,
  Field<U32, "rule", "a Rule">,
  Field<U32, "type", "a Number">,
  Field<U32, "offset", "in bytes, within the row">,
  Field<U32, "bytes">]>;

def mostMapWords : Constant<U32, 0x8000000, "The limit of a module's memory for maps.">;

def Cell : Scope<"each cell of a probe's map. The place's column is the index of its FieldRecord">;

class OfCell<string text> : Metric<count, Cell, text>;
def cell_sum : OfCell<"a Counter, or the sum of a Histogram">;
let isPeak = true, isMaximum = true in {
  def cell_most : OfCell<"the word of a Max or a Min, or the greatest value of a Histogram">;
  def cell_least : OfCell<"the complement of the least value of a Histogram">;
}
let isHistogram = true in
  def cell_buckets : OfCell<"the buckets of a Histogram">;
def map_overflow : OfCell<"the rows for which the field's map had no room">;

def InProbe : Event<"a hook of a probe runs">;

// False in the lanes of a warp's hook that do not write, and where the row was not found.
defvar isWanted = Field<Bool, "isWanted">;
// All the active lanes write to one cell, so that one can do it for all.
defvar isCommon = Field<Bool, "isCommon">;
defvar lookUp = [Field<U32, "kernel">, Field<U32, "firstWord">, Field<U32, "rowWords">,
                 Field<U32, "capacity">, Field<U64, "key">];
defvar cellUpdate = [Field<Words, "cell">, Field<U64, "word">, isWanted, isCommon];

def array_has : Hook<[InProbe], Bool, lookUp, "Whether an array has a row at the index.">;
def array_row : Hook<[InProbe], Words, lookUp, "That row, if it has.">;
def hash_row : Hook<[InProbe], Words, !listconcat(lookUp, [isWanted]),
  "The row of a key, which it claims if need be, or null.">;
def push_record : Hook<[InProbe], Bool,
  !listconcat(lookUp, [isWanted], !foreach(index, [0, 1, 2, 3, 4, 5, 6, 7], Field<U64, "word" # index>)),
  [{Sends a record to a stream whose type of event is the key, if there is room. The event has the
kernel, and then each lane's record in halves of words.}]>;
def count_overflow : Hook<[InProbe], Void,
  [Field<Bool, "isLost">, Field<U32, "counter">, Field<Bool, "isAlone">, Field<U64, "key">],
  "Counts the lanes that found no row. If `isAlone`, there is at most one, and keys are spread.">;
def add_to_cell
    : Hook<[InProbe], Void, !listconcat(cellUpdate, [Field<U32, "bits">, Field<Bool, "isConstant">]),
  "Adds an amount that has at most so many bits.">;
def raise_cell : Hook<[InProbe], Void, cellUpdate, "Keeps the greatest word.">;
def set_cell : Hook<[InProbe], Void, cellUpdate, "Keeps the last word.">;
def tally_cell : Hook<[InProbe], Void, cellUpdate, "Adds a value to a Histogram.">;
def await_barrier : Hook<[InProbe], Void, [], "Makes the warp wait for the barrier that it has passed.">;
