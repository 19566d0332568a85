// How long some work took.
#pragma once

#include <chrono>
#include <ctime>

namespace hanse {

struct Seconds {
  double wall = 0;
  double cpu = 0;  // Of all the process's threads.
};

class Stopwatch {
 public:
  Seconds elapsed() const {
    return {std::chrono::duration<double>(std::chrono::steady_clock::now() - wall_).count(),
            static_cast<double>(std::clock() - cpu_) / CLOCKS_PER_SEC};
  }

 private:
  std::chrono::steady_clock::time_point wall_ = std::chrono::steady_clock::now();
  std::clock_t cpu_ = std::clock();
};

}  // namespace hanse
