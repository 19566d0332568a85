// Puts off Ctrl-C, SIGTERM and SIGHUP while files are unfinished, so that a signal never leaves a part of a result.
#pragma once

namespace hanse {

/// While any of these lives, a signal that would have killed the process waits, and kills it when the last one ends.
/// A second signal kills at once. Signals that the program handles or ignores are left alone.
class HoldInterrupt {
 public:
  HoldInterrupt();
  ~HoldInterrupt();
  HoldInterrupt(const HoldInterrupt&) = delete;
  HoldInterrupt& operator=(const HoldInterrupt&) = delete;

  /// Throws if a signal is waiting. Long work calls it now and then, and cleans up as it unwinds.
  static void check();
};

}  // namespace hanse
