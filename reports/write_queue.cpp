#include "reports/write_queue.h"

#include <chrono>
#include <utility>

namespace robust {
namespace {

constexpr size_t capacity = 8 << 20;
constexpr size_t least_bytes = 256;
constexpr std::chrono::milliseconds gathering_time(200);  // The most work that a kill can cost.

}  // namespace

WriteQueue::WriteQueue(Database& database) : database_(database), thread_([this] { serve(); }) {}

WriteQueue::~WriteQueue() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = hurry_ = true;
  }
  wanted_.notify_one();
  thread_.join();
}

void WriteQueue::push(std::function<void()> write, size_t bytes) {
  std::unique_lock lock(mutex_);
  advanced_.wait(lock, [&] { return bytes_ < capacity || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  writes_.push_back(std::move(write));
  ++pushed_;
  bytes_ += bytes + least_bytes;
  hurry_ = hurry_ || bytes_ >= capacity / 2;
  if (writes_.size() == 1 || hurry_) wanted_.notify_one();
}

void WriteQueue::wait(Until until) {
  std::unique_lock lock(mutex_);
  const std::uint64_t goal = pushed_;
  const std::uint64_t& reached = until == Until::synced ? synced_ : committed_;
  if (reached < goal) {
    hurry_ = true;
    sync_ = sync_ || until == Until::synced;
    wanted_.notify_one();
  }
  advanced_.wait(lock, [&] { return reached >= goal || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void WriteQueue::serve() {
  std::unique_lock lock(mutex_);
  while (!closing_ || !writes_.empty()) {
    wanted_.wait(lock, [&] { return hurry_ || !writes_.empty(); });
    wanted_.wait_for(lock, gathering_time, [&] { return hurry_; });
    const auto writes = std::exchange(writes_, {});
    const bool sync = std::exchange(sync_, false);
    const std::uint64_t goal = pushed_;
    hurry_ = closing_;
    bytes_ = 0;
    advanced_.notify_all();
    lock.unlock();
    try {
      commit(writes, sync);
    } catch (...) {
      database_.try_run("ROLLBACK");
      lock.lock();
      failure_ = std::current_exception();
      advanced_.notify_all();
      return;
    }
    lock.lock();
    committed_ = goal;
    if (sync) synced_ = goal;
    advanced_.notify_all();
  }
}

void WriteQueue::commit(const std::vector<std::function<void()>>& writes, bool sync) {
  // With a write-ahead log, NORMAL survives a kill and keeps the file sound in a crash. FULL syncs the log.
  // This pragma acts when it is prepared, so it must not be a statement that is kept.
  database_.try_run(sync ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  database_.run("BEGIN IMMEDIATE");
  for (const auto& write : writes) write();
  // A transaction that changes no page would sync nothing.
  if (sync) database_.run("REPLACE INTO facts VALUES ('synced', random())");
  database_.run("COMMIT");
}

}  // namespace robust
