// The functions that compiled device code calls. All run on the calling lane's stack.
#pragma once

#include "simulator/machine/Site.h"

#include <string_view>

namespace gpuinst::sim {

/// The most local memory that one function may have, as on the hardware.
inline constexpr uint64_t maxFrameBytes = 512 << 10;

/// Waits for the warp's schedule to reach `site`, and returns the result of its operation.
uint64_t meet(const Site *site, uint32_t mask, uint64_t value, uint32_t selector, uint32_t bound);
void enterCall(const Site *site);
void leaveCall();
void exitThread();
/// Lets the runtime's threads copy from the device, and moves the clocks on by the time it takes.
void pauseForHost();
/// Stops the launch, with `site->what` as the message.
void failAt(const Site *site, uint32_t error);

/// Reads a special register, named without its %. Null for one that is not simulated.
using RegisterReader = uint64_t (*)();
RegisterReader findRegister(std::string_view name);

void checkAccess(Site *site, uint64_t address, uint64_t bytes);
void checkLocalAccess(const Site *site, uint64_t offset, uint64_t bytes, uint64_t variableBytes);
void checkCallee(const Site *site, uint64_t address);
uint64_t sharedToGeneric(uint32_t address);
uint32_t isShared(uint64_t address);
uint32_t isLocal(uint64_t address);
uint32_t isConstant(uint64_t address);
uint32_t isGlobal(uint64_t address);

int32_t devicePrintf(Site *site, const char *format, const char *arguments);
void deviceAssertFail(const Site *site, const char *condition);
void *deviceMalloc(uint64_t bytes);
void deviceFree(const Site *site, void *address);

} // namespace gpuinst::sim
