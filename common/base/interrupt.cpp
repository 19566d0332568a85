#include "common/base/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>

#include "common/base/error.hpp"

namespace hanse {
namespace {

std::atomic<int> waiting = 0;
std::mutex mutex;
int holders = 0;

void note(int number) {
  waiting = number;
  std::signal(number, SIG_DFL);
}

void replace_handler(sighandler_t from, sighandler_t to) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction now{};
    if (sigaction(number, nullptr, &now) == 0 && now.sa_handler == from) std::signal(number, to);
  }
}

}  // namespace

HoldInterrupt::HoldInterrupt() {
  const std::scoped_lock lock(mutex);
  if (holders++ == 0) replace_handler(SIG_DFL, note);
}

HoldInterrupt::~HoldInterrupt() {
  const std::scoped_lock lock(mutex);
  if (--holders > 0) return;
  replace_handler(note, SIG_DFL);
  if (const int number = waiting.exchange(0); number != 0) kill(getpid(), number);
}

void HoldInterrupt::check() {
  if (waiting != 0) fail("interrupted");
}

}  // namespace hanse
