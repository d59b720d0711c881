// Runs a command, and prints after its output "usage MILLISECONDS PEAK_MiB".
#include <chrono>
#include <cstdio>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  if (argc < 2 || posix_spawnp(&child, argv[1], nullptr, nullptr, argv + 1, environ) != 0 ||
      wait4(child, &status, 0, &usage) != child) {
    std::fputs("usage: cannot run the command\n", stderr);
    return 2;
  }
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("usage %.0f %ld\n", time.count(), usage.ru_maxrss / 1024);
  return status != 0;
}
