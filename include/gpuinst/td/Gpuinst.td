// The one description of what the compiler, the device and the host agree on.

include "Classes.td"
include "Policies.td"
include "Metrics.td"
include "Records.td"
include "Hooks.td"
include "Latency.td"
include "Events.td"
include "Trace.td"
include "Time.td"
include "Probes.td"
include "Options.td"
