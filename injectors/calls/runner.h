// The harness's end of a runner: starts it in a sandbox, hands it cases, and starts it again when need be.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "classifiers/observation.h"
#include "injectors/calls/c/protocol.h"
#include "sandbox/guest/guest.h"

namespace robust {

struct Launch {
  Policy policy;
  Command command;
  std::chrono::milliseconds timeout{0};  // For one case.
  std::shared_ptr<const Guest> guest;    // Null for this machine's kernel.
};

struct Greeting {
  std::string kernel;
  std::string machine;
  std::string glibc;  // Its version, or empty for another library.
  std::vector<std::int64_t> constants;
  std::string maps;
};

struct Choice {
  std::uint16_t index = 0;  // In its type, or RANDOM_VALUE.
  std::string data;         // Of a random value.
  std::vector<std::int64_t> facts;
};

// What stays the same for all the cases of one contract, or of one type's survey.
struct Subject {
  struct Parameter {
    std::uint32_t type = 0;
    std::vector<const Choice*> choices;
  };

  std::uint32_t number = 0;
  enum purpose purpose = PURPOSE_SURVEY;
  const Contract* contract = nullptr;  // Only for calls.
  std::vector<Parameter> parameters;
  size_t payload_size = 0;  // For each case.
  unsigned haste = 1;       // The timeout is divided by it.
};

struct Observations {
  std::vector<Observation> seen;
  std::vector<std::int64_t> facts;  // Unless they are calls: each case's payload in turn.
  std::vector<Real> reals;          // Those that `seen` points to.
};

clause_set on_wire(ClauseSet set);
Observation from_wire(const observation& wire, const Subject& subject);

enum class Isolation : std::uint8_t { cheapest, fork };

class Runner {
 public:
  explicit Runner(const Launch& launch);

  const Greeting& greeting() const { return greeting_; }
  // `picks` holds, for each case in turn, an index into each parameter's choices.
  Observations run(const Subject& subject, std::span<const std::uint16_t> picks, size_t cases,
                   Isolation isolation);
  void kill() { connection_->kill(); }  // Safe from any thread. The runner is then not started again.
  bool take_denials() const { return connection_->take_denials(); }

  const std::string& last_words() const { return last_words_; }  // Of the guest that went down last.
  // The consoles of guests that went down, though no case does that to a fresh one. They are given only once.
  std::vector<std::string> take_unexplained() { return std::exchange(unexplained_, {}); }

 private:
  struct Work;

  bool greet();
  void start();
  Observation::Ending bury();
  bool exchange(Work& work, std::span<const size_t> cases);
  void run_all(Work& work, std::vector<size_t> cases);

  const Launch& launch_;
  std::unique_ptr<Connection> connection_;
  bool is_started_ = false;
  std::string last_words_;
  std::vector<std::string> unexplained_;
  Greeting greeting_;
  std::vector<std::byte> message_;
  std::vector<observation> received_;
};

}  // namespace robust
