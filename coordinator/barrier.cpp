#include "coordinator/barrier.hpp"

#include <atomic>
#include <deque>
#include <exception>
#include <semaphore>
#include <thread>
#include <utility>

namespace hanse {
namespace {

struct Abandoned {};

// A learner and the coordinating thread take turns with a seat, and the two semaphores pass it between them.
class Seat : public Source {
 public:
  Seat(std::uint32_t run, Turnout turnout, const std::function<void(std::uint32_t, Source&)>& learn)
      : run_(run), turnout_(turnout), thread_([this, &learn] { work(learn); }) {}

  ~Seat() override {
    abandoned_ = true;
    answered_.release();
  }

  std::vector<Estimate> ask(std::vector<Query> batch) override {
    for (Query& query : batch) std::tie(query.run, query.sequence) = std::pair(run_, sequence_++);
    queries_ = std::move(batch);
    asked_.release();
    answered_.acquire();
    if (abandoned_) throw Abandoned{};
    return std::move(estimates_);
  }

  std::size_t banks() const override { return turnout_.banks; }
  double noises(Fold fold) const override { return turnout_.noises.at(std::to_underlying(fold)); }

  /// Waits for the learner's next queries. There are none once it has finished.
  std::vector<Query> collect() {
    asked_.acquire();
    if (failure_) std::rethrow_exception(failure_);
    return std::exchange(queries_, {});
  }

  void answer(std::vector<Estimate> estimates, const TurnoutFor& turnout) {
    turnout_ = turnout(run_);
    estimates_ = std::move(estimates);
    answered_.release();
  }

 private:
  void work(const std::function<void(std::uint32_t, Source&)>& learn) {
    try {
      learn(run_, *this);
    } catch (...) {
      failure_ = std::current_exception();
    }
    asked_.release();
  }

  std::uint32_t run_;
  std::uint32_t sequence_ = 0;
  Turnout turnout_;
  std::vector<Query> queries_;
  std::vector<Estimate> estimates_;
  std::exception_ptr failure_;
  std::atomic<bool> abandoned_ = false;
  std::counting_semaphore<> asked_{0};
  std::counting_semaphore<> answered_{0};  // Not binary: the destructor may follow an answer that is not yet taken.
  std::jthread thread_;                    // Last, so that it starts after the rest and is joined before it.
};

}  // namespace

void run_in_step(std::span<const std::uint32_t> runs, const TurnoutFor& turnout, const AskAll& ask,
                 const std::function<void(std::uint32_t run, Source& source)>& learn) {
  std::deque<Seat> seats;
  std::vector<Seat*> working;
  for (const std::uint32_t run : runs) working.push_back(&seats.emplace_back(run, turnout(run), learn));
  while (true) {
    std::vector<Query> batch;
    std::vector<std::ptrdiff_t> sizes;
    std::erase_if(working, [&](Seat* seat) {
      std::vector<Query> queries = seat->collect();
      if (!queries.empty()) sizes.push_back(std::ssize(queries));
      std::ranges::move(queries, std::back_inserter(batch));
      return queries.empty();
    });
    if (working.empty()) return;
    std::vector<Estimate> estimates = ask(batch, runs.size() - working.size());
    auto next = std::make_move_iterator(estimates.begin());
    for (std::size_t seat = 0; seat < working.size(); next += sizes[seat++])
      working[seat]->answer({next, next + sizes[seat]}, turnout);
  }
}

}  // namespace hanse
