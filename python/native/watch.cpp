#include "python/native/watch.hpp"

#include <cstdio>
#include <cstdlib>
#include <future>
#include <mutex>
#include <thread>

#include "common/base/stop.hpp"

namespace hanse::python {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks{50};

class Stages {
 public:
  void add(const std::string& stage) {
    if (stop_.stop_requested()) fail("interrupted");
    const std::lock_guard lock(mutex_);
    if (!stage.empty()) unseen_.push_back(stage);
  }
  std::vector<std::string> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(unseen_, {});
  }
  void stop() { stop_.request_stop(); }
  std::stop_token token() const { return stop_.get_token(); }

 private:
  std::mutex mutex_;
  std::vector<std::string> unseen_;
  std::stop_source stop_;
};

/// Raises what a signal's handler raises.
bool ends_soon(const std::future<void>& end) {
  const bool ended = [&] {
    const py::gil_scoped_release unlocked;
    return end.wait_for(kBetweenLooks) == std::future_status::ready;
  }();
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  return ended;
}

/// Work that is left behind would crash when an exit destroys OpenSSL's and TBB's globals. The latest handler is first.
void guard_exit(const std::shared_ptr<Stages>& held_by_work) {
  const auto handler = [](int status, void* stages) {
    if (static_cast<std::weak_ptr<Stages>*>(stages)->expired()) return;
    std::fflush(nullptr);
    std::_Exit(status);
  };
  on_exit(handler, new std::weak_ptr(held_by_work));
}

}  // namespace

void watch(std::function<void(const Checkpoint&)> work, const py::object& progress, Ending ending) {
  const auto stages = std::make_shared<Stages>();
  std::packaged_task<void()> task([stages, work = std::move(work)] {
    own_stop = stages->token();
    work(std::bind_front(&Stages::add, stages));
  });
  std::future<void> end = task.get_future();
  std::thread worker([task = std::move(task)]() mutable { task(); });
  try {
    for (bool ended = false; !ended;) {
      ended = ends_soon(end);
      for (const std::string& stage : stages->take()) {
        if (!progress.is_none()) progress(stage);
      }
    }
  } catch (const std::exception&) {
    stages->stop();
    worker.detach();
    guard_exit(stages);
    while (ending == Ending::await && !ends_soon(end)) continue;
    throw;
  }
  {
    const py::gil_scoped_release unlocked;
    worker.join();
  }
  end.get();
}

}  // namespace hanse::python
