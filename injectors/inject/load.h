// FTAPE's stress: keeps the processor, the memory or the disk busy while faults are injected.
#pragma once

#include <string>
#include <thread>
#include <vector>

namespace robust::inject {

class Load {
 public:
  // Each of `kinds` is "cpu", "memory" or "io", and gets one thread until the Load is destroyed.
  explicit Load(const std::vector<std::string>& kinds);

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace robust::inject
