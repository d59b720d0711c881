// What a user can choose to measure.

def count : Policy<"executions, divergence, calls, loops, bytes and operations", true>;
def memory : Policy<"requests, sectors and shared-memory wavefronts", true>;
def prefetch : Policy<"how timely each prefetch is, and which loads need one; implies latency">;
def latency : Policy<"sampled latencies and strides of global loads">;
def timeline : Policy<"when and on which SM each launch's warps ran">;
def calls : Policy<"calls, trips and cycles by call path, from the CPU stack of each launch">;
def trace : Policy<"every global address of every warp, streamed to a file">;
