// Keeps the thread sanitizer from reporting what it cannot see into.
#include <tbb/global_control.h>

namespace {

// Debian's oneTBB is not instrumented, so a task that moves to a worker looks like a race. With no workers, each task
// runs on the thread that made it, and every other thread is still watched.
const tbb::global_control kNoWorkers(tbb::global_control::max_allowed_parallelism, 1);

}  // namespace

extern "C" const char* __tsan_default_options() { return "halt_on_error=1"; }
