#include "runtime-host/Ledger.h"

#include <algorithm>

namespace gpuinst {

Ledger::Account &Ledger::account(const std::string &manifestBytes) {
  return accounts.try_emplace(manifestBytes, manifestBytes).first->second;
}

void Ledger::book(Account &account, const Counts &before, const Counts &now) const {
  if (!isRecording)
    return;
  account.counts.add(now);
  account.counts.add(before, -1);
}

void Ledger::reset() {
  if (!trace.path().empty())
    trace.noteReset(profile());
  for (auto &[bytes, account] : accounts) {
    account.counts = {};
    account.mapReadings.clear();
  }
  losses.clear();
  timelines = {};
  streams.clear();
}

/// Builds a profile of each CPU stack's rows. Stacks that differ only within a line count as one.
void Ledger::addCallers(Profile &profile) const {
  const std::vector<Position> unknown;
  auto stackOf = [&](const Account &account, const Counts::Row &row) -> const auto & {
    return row.stack == 0 ? unknown
                          : stacks.positions(account.stacks.at(row.kernelId).at(row.stack - 1));
  };
  std::map<std::vector<Position>, std::set<const Account *>> users;
  for (const auto &[bytes, account] : accounts)
    for (const auto &[row, counters] : account.counts.counters)
      if (account.manifest.has(Policy::Calls))
        users[stackOf(account, row)].insert(&account);

  for (const auto &[stack, used] : users) {
    std::vector<ModuleCounts> modules;
    for (const auto &[bytes, account] : accounts) {
      Counts &counts = modules.emplace_back(&account.manifest).counts;
      if (used.contains(&account))
        counts.counters =
            account.counts.joined([&](Counts::Row row) { return stackOf(account, row) == stack; })
                .counters;
    }
    for (Kernel &part : buildProfile(modules, {}).kernels) {
      const auto kernel =
          std::ranges::find(profile.kernels, part.mangledName, &Kernel::mangledName);
      if (kernel != profile.kernels.end())
        kernel->callers.push_back(
            {stack, part.launches, std::move(part.frames), std::move(part.lines)});
    }
  }
}

Profile Ledger::profile() const {
  std::vector<ModuleCounts> modules;
  modules.reserve(accounts.size());
  std::vector<ModuleMaps> maps;
  std::map<std::string, uint32_t> kernelIds;
  for (const auto &[bytes, account] : accounts) {
    modules.push_back({&account.manifest, account.counts.joined([](Counts::Row) { return true; })});
    maps.push_back({account.manifest, account.counts, streams.readingsOf(account.manifest)});
    for (const auto &[order, reading] : account.mapReadings)
      maps.back().readings.push_back(reading);
    for (const FunctionRecord &function : account.manifest.functions)
      if (function.isKernel)
        kernelIds[account.manifest.text(function.name)] = function.kernelId;
  }
  Profile result = buildProfile(modules, footprints);
  addCallers(result);
  timelines.addTo(result, kernelIds);

  for (const auto &[ordinal, name] : devices)
    result.devices.push_back(name);
  addMaps(result, std::move(maps), kernelIds);
  for (const std::string &name : plainKernels)
    result.skipped.push_back({demangle(name), "no file built with the plugin registered its code"});
  result.complete &= losses.empty();
  result.notes.insert(result.notes.end(), losses.begin(), losses.end());
  result.notes.insert(result.notes.end(), remarks.begin(), remarks.end());
  return result;
}

} // namespace gpuinst
