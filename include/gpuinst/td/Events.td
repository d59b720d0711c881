// The channel's events: streams of words from warps to the host, in a ring for each SM.
//
// The top bit of a word is set on every other lap of its ring, starting with the first, and the next
// bit marks the start of an event. So the host sees what is whole with no fence and no zeroing.
//
// An event opens with three words, whose fields are, from the lowest bit: its type, the warp, the
// grid id and the rest of the block; the time; the block's low bits and the lanes.

def eventWordBits : Constant<U32, 62, "The bits of an event's word that hold data.">;
def eventHeadWords : Constant<U32, 3, "The words before an event's own.">;
def mostEventWords : Constant<U32, 600, "The limit for an event's own words.">;
def eventTypeBits : Constant<U32, 26, "Of an event's type, which is unique in the process.">;
def eventWarpBits : Constant<U32, 5, "Of its warp.">;
def eventGridBits : Constant<U32, 20, "Of its grid id.">;
def eventBlockBits : Constant<U32, 30, "Of its block, in the third word.">;
def noEvent : Constant<U32, 0xffffffff, "The position of an event that was dropped.">;

def EventSettings : Record<"How the host has set up the rings. It is at `eventSettingsWord`.", [
  Field<Words, "rings", "one after another">,
  Field<Words, "rescue", "mapped: `mostRings` windows, and then each ring's entries">,
  Field<U32, "ringBits", "a ring has two to this power of words">,
  Field<U32, "lastRing">,
  Field<U32, "patience", "a writer gives up when its ring has not moved for so many microseconds">,
  Field<U32, "reserved">,
  Field<U32, "isSelective", "set when there is a filter, or the trace is full">,
  Field<U32, "isTraceFull", "set when the host can keep no more accesses">,
  Field<U64, "firstBlock", "that is traced">,
  Field<U64, "furtherBlocks">]>;

def mostRings : Constant<U32, 256, "Further SMs share the last ring.">;
def eventSettingsWord : Constant<U32, 16, "In a channel's memory, as are the next five.">;
def closedWord : Constant<U32, 32, "Set by a writer that gave up. From then on, none waits.">;
def reservedWord : Constant<U32, 48, "Per ring, `reservedStride` apart: the words taken so far.">;
def reservedStride : Constant<U32, 16, "Gives each ring's count a cache line.">;
def rescuingWord : Constant<U32,
  !add(reservedWord.value, !mul(mostRings.value, reservedStride.value)),
  "Set by a writer that found its window open, so that the next look at once.">;
def releasedWord : Constant<U32, !add(rescuingWord.value, 1),
  "Per ring: the words that the host has given back.">;
def gatesWord : Constant<U32, !add(releasedWord.value, mostRings.value),
  "Per grid id, modulo their number: twice that id, plus one if its launch is not traced.">;
def gateWords : Constant<U32, 4096, "The number of those.">;

// While the host cannot copy, it opens a ring's window: 2^32, plus the low half of the position before
// which it has all words. A writer may then move the next words to entries: each is a word, and its
// position in the form of a window.
def rescueEntries : Constant<U32, 2048, "Per ring, and no more than the words of the least ring.">;

def launchEvent : Constant<U32, 0, "A traced launch starts. `first` is its kernel's name.">;
def accessEvent : Constant<U32, 1, "A warp makes `count` accesses, whose SiteRecords start at `first`.">;
def runEvent : Constant<U32, 2, "The same on each trip of a loop. Value 0 is the last trip, from 0.">;
def probeEvent : Constant<U32, 3, "A probe pushes records. `first` is the index of their MapRecord.">;

def EventRecord : Record<"One type of event.", [
  Field<U32, "kind", "launchEvent or one of its kin">,
  Field<U32, "first">,
  Field<U32, "count">]>;
