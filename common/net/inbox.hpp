// The messages that have arrived on a link and wait for its reader.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "common/net/frames.hpp"
#include "common/net/network.hpp"

namespace hanse {

class Inbox {
 public:
  /// Refuses a peer that sends far more than is read.
  void put(Bytes message) {
    std::unique_lock lock(mutex_);
    if (cause_) return;
    bytes_ += message.size();
    if (bytes_ > 2 * kMostMessageBytes || messages_.size() >= kMostWaiting) fail("messages arrive faster than allowed");
    messages_.push_back(std::move(message));
    lock.unlock();
    changed_.notify_one();
  }

  /// The first cause stands.
  void close(const std::string& cause) {
    const std::lock_guard lock(mutex_);
    if (!cause_) cause_ = cause;
    changed_.notify_all();
  }

  std::optional<Bytes> take(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_until(lock, deadline, [&] { return cause_ || !messages_.empty(); })) return std::nullopt;
    if (messages_.empty()) throw LinkClosed(*cause_);
    Bytes message = std::move(messages_.front());
    messages_.pop_front();
    bytes_ -= message.size();
    return message;
  }

 private:
  static constexpr std::size_t kMostWaiting = 4096;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Bytes> messages_;
  std::size_t bytes_ = 0;
  std::optional<std::string> cause_;
};

}  // namespace hanse
