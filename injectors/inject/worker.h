// One sandbox with a supervisor in it, which carries out run after run.
#pragma once

#include <optional>

#include "injectors/inject/rig.h"
#include "sandbox/connection.h"

namespace robust::inject {

class Worker {
 public:
  explicit Worker(const Rig& rig);

  // A run that brings the sandbox down ends as `lost` or `out_of_memory`, and the next gets a new one.
  Reply run(const Request& request);
  void stop() { connection_.kill(); }  // For good. Safe from any thread.

  // Whether copies from this sandbox's fork server behave as fresh processes do, once that is known.
  std::optional<bool> forks_soundly;

 private:
  void start();

  const Rig& rig_;
  LocalConnection connection_;
  bool started_ = false;
};

}  // namespace robust::inject
