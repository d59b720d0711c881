// Policy `trace`: its events and hooks.
//
// An event of accesses holds values, each of which is a signed number for every lane. A value's
// first word has its form above `valueBits`, and below them the number of the highest lane.

def valueBits : Constant<U32, 59, "See `uniformForm` and its kin.">;
def shortBits : Constant<U32, 48, "Of the number in a short value.">;
def deltaBits : Constant<U32, 31, "Of a lane's distance from the highest.">;
def uniformForm : Constant<U32, 0, "All lanes have that number.">;
def shortForm : Constant<U32, 1, "Evenly spaced lanes, with the stride above `shortBits`.">;
def stridedForm : Constant<U32, 2, "Evenly spaced lanes, with the stride in the next word.">;
def deltaForm : Constant<U32, 3, "A word follows for each two active lanes, with their distances.">;
def wideForm : Constant<U32, 4, "A word follows for each active lane, with its number.">;

def SiteRecord : Record<[{One access of an event. Its address is a value, plus another, plus `offset`.
Each trip of a run adds a value and `step` to that.}], [
  Field<U32, "place">,
  Field<U32, "width">,
  Field<U32, "direction", "0 for a load, 1 for a store, 2 for an atomic">,
  Field<U32, "isShared">,
  Field<U32, "baseValue", "one more than the value's index, or 0 for none, as are the next two">,
  Field<U32, "shiftValue">,
  Field<U32, "stepValue">,
  Field<U32, "reserved">,
  Field<I64, "offset">,
  Field<I64, "step">]>;

def LaunchEvent : Record<"The words of a launchEvent.", [
  Field<U64, "start", "the device's time, before any wait for room">,
  Field<U64, "notes", "the allocations and frees that the program made before it">,
  Field<U64, "gridX">,
  Field<U64, "gridYZ", "y | z << 16">,
  Field<U64, "block", "as in a ShapeSlot">]>;

def untraced_requests : Metric<trace, Line, "requests that the device could not put into the trace">;

def gateShut : Constant<U32, 0, "The block is not traced.">;
def gateOpen : Constant<U32, 1, "It is traced.">;
def gateDrops : Constant<U32, 2, "It should be, but there is nowhere to write.">;

def spreadNone : Constant<U32, 0, "All lanes have one number.">;
def spreadUnlikely : Constant<U32, 1, "They nearly always do. The form is uniform or wide.">;
def spreadAny : Constant<U32, 2, "Nothing is known of their numbers.">;

defvar traced = [GlobalAccess, SharedAccess, LoopEntry];
defvar number = Field<U64, "value">;
defvar coding = Field<U32, "coding">;

def trace_kernel : Hook<[KernelEntry], U32,
  [Field<U32, "table">, Field<U32, "type">, Field<Bool, "callsFunctions">],
  "Sends the launch's event, and returns the block's gate.">;
def trace_function : Hook<[FunctionEntry], U32, [], "The block's gate.">;
def choose_coding : Hook<traced, U32, [lanes, number, Field<U32, "spread">],
  "A value's form and stride, which are the same in all the lanes.">;
def coded_words : Hook<traced, U32, [lanes, coding], "The size of such a value.">;
def open_accesses : Hook<traced, U32,
  [lanes, Field<U32, "type">, Field<U32, "words">, Field<U32, "gate">],
  "Starts an event. Returns where its first value goes, or noEvent.">;
def put_word : Hook<traced, Void,
  [Field<U32, "position">, Field<U32, "index">, number, coding, Field<U32, "spread">],
  "Writes a value that has one word, in the highest lane.">;
def is_highest : Hook<traced, Bool, [lanes], "Whether this is that lane.">;
def put_value : Hook<traced, U32, [lanes, Field<U32, "position">, number, coding, Field<U32, "spread">],
  "Writes any value, and returns where the next goes.">;
