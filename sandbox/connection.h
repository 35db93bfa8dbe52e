// One byte stream to a confined program that can be started again and again, here or in a guest.
#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "sandbox/sandbox.h"

namespace robust {

// How the program left.
struct Departure {
  std::optional<Ending> ending;  // Nothing if it had to be killed, or the machine went down.
  bool machine_down = false;
  std::string said;  // The start of its standard error, or else the end of the machine's console.
};

class Connection {
 public:
  virtual ~Connection() = default;

  virtual void start() = 0;  // Throws if the program cannot be started.
  // These three give false once the program, or its machine, is gone.
  virtual bool send(std::span<const std::byte> bytes) = 0;
  virtual bool await(std::chrono::milliseconds patience) = 0;  // Until there is something to receive.
  virtual bool receive(std::span<std::byte> bytes) = 0;
  // Closes the stream, gives the program a second to end, and clears it away.
  virtual Departure finish() = 0;
  virtual void kill() = 0;  // Safe from any thread. Nothing is started afterwards.

  // These two are as Sandbox's.
  virtual std::string with_inside_paths(std::string text) const { return text; }
  virtual bool take_denials() const { return false; }
};

class LocalConnection : public Connection {
 public:
  // `stream` is the number of the program's descriptor.
  LocalConnection(Policy policy, Command command, int stream)
      : policy_(std::move(policy)), command_(std::move(command)), stream_(stream) {}

  void start() override;
  bool send(std::span<const std::byte> bytes) override { return write_all(ours_.get(), bytes); }
  bool await(std::chrono::milliseconds patience) override;
  bool receive(std::span<std::byte> bytes) override { return read_all(ours_.get(), bytes); }
  Departure finish() override { return finish_within(std::chrono::seconds(1)); }
  Departure finish_within(std::chrono::milliseconds patience);
  void kill() override;
  std::string with_inside_paths(std::string text) const override;
  bool take_denials() const override { return sandbox_ && sandbox_->take_denials(); }

  // Between start() and finish().
  int descriptor() const { return ours_.get(); }
  const Sandbox& sandbox() const { return *sandbox_; }

 private:
  Policy policy_;
  Command command_;
  int stream_;
  std::mutex mutex_;
  bool killed_ = false;
  std::optional<Sandbox> sandbox_;
  Descriptor ours_;
  Descriptor complaints_;
};

}  // namespace robust
