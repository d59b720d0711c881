// Starts the runtime's own threads.
#pragma once

#include <csignal>
#include <functional>
#include <thread>

namespace gpuinst {

/// It is never joined. The program's signal handlers must not run on it.
inline void startThread(std::function<void()> body) {
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  std::thread(std::move(body)).detach();
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

} // namespace gpuinst
