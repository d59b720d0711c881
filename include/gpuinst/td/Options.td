// The plugin's options.

def policyOption : Option<"policy", "a,b", "the policies to measure">;
def probeOption : Option<"probe", "name|file,...", "the probes to attach: built-in ones, or files">;
def selectOption : Option<"select", "file",
  "a special-case list of the kernels, functions and files to measure or skip">;
def planOption : Option<"plan", "fast|plain",
  "plain evaluates every block and access where it runs: slow, and the reference for fast">;
def periodOption : Option<"sample-period", "N",
  "latency and prefetch sample one request or cache line in N; the default is 64">;
def prefetchOption : Option<"prefetch", "distance|profile.json",
  "inserts L2 prefetches so many iterations or bytes (4KiB) ahead, reads host memory in batches (batch:N), or follows a profile's advice">;
def traceOption : Option<"trace", "global|all", "all makes policy trace record shared memory too">;
