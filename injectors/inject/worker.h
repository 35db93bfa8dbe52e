// One sandbox with a supervisor in it, which carries out run after run.
#pragma once

#include <mutex>
#include <optional>

#include "injectors/inject/rig.h"

namespace robust::inject {

class Worker {
 public:
  explicit Worker(const Rig& rig) : rig_(rig) {}

  // A run that brings the sandbox down ends as `lost` or `out_of_memory`, and the next gets a new one.
  Reply run(const Request& request);
  void stop();  // For good. Safe from any thread.

  // Whether copies from this sandbox's fork server behave as fresh processes do, once that is known.
  std::optional<bool> forks_soundly;

 private:
  void start();

  const Rig& rig_;
  std::mutex mutex_;
  bool stopped_ = false;
  std::optional<Sandbox> sandbox_;
  Descriptor channel_;
};

}  // namespace robust::inject
