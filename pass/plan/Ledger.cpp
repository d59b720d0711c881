#include "pass/plan/Ledger.h"

using namespace llvm;

namespace gpuinst {

Counter Ledger::newCounter(unsigned count) {
  return {false, std::exchange(counterCount, counterCount + count)};
}

Counter Ledger::counterFor(const Shares &shares) {
  const auto [known, isNew] = sharedCounters.try_emplace(shares);
  if (isNew) {
    known->second = newCounter();
    for (const auto &[entry, factor] : shares)
      report(entry, known->second, factor);
  }
  return known->second;
}

Quantity Ledger::derive(ArrayRef<Multiple> sum) {
  std::map<Quantity, uint64_t> factors;
  for (const Multiple &multiple : sum)
    factors[multiple.quantity] += multiple.factor;
  std::vector<Multiple> merged;
  for (const auto &[quantity, factor] : factors)
    if (factor != 0)
      merged.push_back({quantity, static_cast<int64_t>(factor)});
  if (merged.size() == 1 && merged.front().factor == 1)
    return merged.front().quantity;
  const auto [known, isNew] =
      knownSums.try_emplace(std::move(merged), Quantity{true, unsigned(sums.size())});
  if (isNew)
    sums.push_back(&known->first);
  return known->second;
}

void Ledger::report(const Entry &entry, Quantity quantity, int64_t factor) {
  if (factor == 0)
    return;
  int64_t &total = entries[entry][quantity];
  total = info(entry.metric).isPeak ? factor : total + factor;
}

void Ledger::write(FunctionRecord &record, std::vector<TermRecord> &terms,
                   std::vector<FigureRecord> &figures, std::vector<CalleeRecord> &callees) {
  auto value = [&](Quantity q) { return q.index + (q.isDerived ? counterCount : 0); };
  record.firstFigure = figures.size();
  for (const auto &[entry, parts] : entries) {
    auto add = [&](Quantity quantity, uint32_t shift, uint32_t factor) {
      figures.push_back(
          {entry.place, static_cast<uint32_t>(entry.metric), value(quantity), shift, factor});
    };
    std::vector<Multiple> sum;
    for (const auto &[quantity, factor] : parts)
      sum.push_back({quantity, factor});
    if (entry.isFractional)
      add(derive(sum), 5, 1);
    else
      for (const Multiple &part : sum)
        add(part.quantity, 0, part.factor);
  }
  record.figures = figures.size() - record.firstFigure;

  record.firstCallee = callees.size();
  record.callees = calls.size();
  for (const auto &[function, warps, threads] : calls)
    callees.push_back({function, value(warps), value(threads)});

  record.firstTerm = terms.size();
  for (const auto [index, sum] : enumerate(sums))
    for (const Multiple &part : *sum)
      terms.push_back({value({true, unsigned(index)}), value(part.quantity), part.factor});
  record.terms = terms.size() - record.firstTerm;
  record.counters = counterCount;
  record.values = counterCount + sums.size();
}

} // namespace gpuinst
