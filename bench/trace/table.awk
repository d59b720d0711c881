# Prints the table of bench/trace/run, from the files that it leaves. Fails if a checksum changed.
FNR == 1 { run = FILENAME; gsub(/^\.\/|\.txt$/, "", run) }
run == "decoded" { accesses[$1] = $3 / $2 * repeats; sectors[$1] = $4; next }
$1 == "usage" { wall[run] = $2; host[run] = $3; next }
$1 == "bytes" { bytes[run] = $2; next }
$1 == "device" { device[run] = $2; next }
run == "plain" { kernels[count++] = $1 }
{ time[run, $1] = $2; checksum[run, $1] = $3 }

END {
  format = "%-16s %9s %7s %9s %9s %9s %9s %s\n"
  printf format, "Kernel", "Plain ms", "Alone", "Together", "File MB", "Smaller", "Closed ms", "Sectors"
  for (i = 0; i < count; ++i) {
    k = kernels[i]; own = "alone-" k
    alone = time[own, k] / time["plain", k]; together = time["whole", k] / time["plain", k]
    logAlone += log(alone); logTogether += log(together); raw += 16 * accesses[k]
    printf format, k, time["plain", k], sprintf("%.2f", alone), sprintf("%.2f", together),
      sprintf("%.2f", bytes[own] / 1e6), sprintf("%.0f", 16 * accesses[k] / bytes[own]),
      wall[own], sectors[k]
    if (checksum[own, k] != checksum["plain", k] || checksum["whole", k] != checksum["plain", k]) {
      print "FAILED: the checksum of " k " changed"
      failed = 1
    }
  }
  printf format, "all, or mean", "", sprintf("%.2f", exp(logAlone / count)),
    sprintf("%.2f", exp(logTogether / count)), sprintf("%.2f", bytes["whole"] / 1e6),
    sprintf("%.0f", raw / bytes["whole"]), wall["whole"], ""
  printf "The plain run takes %d ms. Tracing adds %d MiB on the host and %d MiB on the device.\n",
    wall["plain"], host["whole"] - host["plain"], device["whole-memory"] - device["plain-memory"]
  exit failed
}
