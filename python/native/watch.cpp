#include "python/native/watch.hpp"

#include <future>
#include <mutex>
#include <thread>

#include "common/base/error.hpp"

namespace hanse::python {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks{50};
constexpr std::chrono::milliseconds kTimeToCleanUp{1000};

class Stages {
 public:
  void add(const std::string& stage) {
    if (stopped_) fail("interrupted");
    const std::lock_guard lock(mutex_);
    if (!stage.empty()) unseen_.push_back(stage);
  }
  std::vector<std::string> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(unseen_, {});
  }
  void stop() { stopped_ = true; }

 private:
  std::mutex mutex_;
  std::vector<std::string> unseen_;
  std::atomic<bool> stopped_ = false;
};

bool ends_within(const std::future<void>& end, std::chrono::milliseconds time) {
  const py::gil_scoped_release unlocked;
  return end.wait_for(time) == std::future_status::ready;
}

}  // namespace

void watch(std::function<void(const Checkpoint&)> work, const py::object& progress) {
  const auto stages = std::make_shared<Stages>();
  std::packaged_task<void()> task([stages, work = std::move(work)] { work(std::bind_front(&Stages::add, stages)); });
  std::future<void> end = task.get_future();
  std::thread(std::move(task)).detach();
  try {
    for (bool ended = false; !ended;) {
      ended = ends_within(end, kBetweenLooks);
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      for (const std::string& stage : stages->take()) {
        if (!progress.is_none()) progress(stage);
      }
    }
  } catch (const std::exception&) {
    stages->stop();
    ends_within(end, kTimeToCleanUp);
    throw;
  }
  end.get();
}

}  // namespace hanse::python
