// Makes writes to a database on a thread of its own, in order, many to a transaction.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "reports/database.h"

namespace robust {

// Once a write has failed, its transaction is undone, nothing more is written, and every call throws.
class WriteQueue {
 public:
  enum class Until : std::uint8_t { committed, synced };

  explicit WriteQueue(Database& database);
  ~WriteQueue();  // Writes what is left.

  // `bytes` is about what the write holds in memory. Waits while the queue is full.
  void push(std::function<void()> write, size_t bytes = 0);
  void wait(Until until);  // For all that was pushed before.

 private:
  void serve();
  void commit(const std::vector<std::function<void()>>& writes, bool sync);

  Database& database_;
  std::mutex mutex_;
  std::condition_variable wanted_;
  std::condition_variable advanced_;
  std::vector<std::function<void()>> writes_;
  size_t bytes_ = 0;
  std::uint64_t pushed_ = 0;
  std::uint64_t committed_ = 0;
  std::uint64_t synced_ = 0;
  bool hurry_ = false;
  bool sync_ = false;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace robust
