// A state machine: a model of some objects, and the calls that may be made on them in each of its states.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "targets/contract.h"
#include "targets/machines/formula.h"

namespace robust {

// A C variable that lasts from step to step.
struct MachineObject {
  std::string name;
  std::string type;
};

// A value that the model works out for the runner.
struct Hole {
  Formula formula;
  std::optional<size_t> unless_zero;  // An earlier hole without which this one is not used.
};

struct Step {
  struct Effect {
    size_t variable = 0;
    Formula value;
  };
  // For a parameter of the step's contract: the dictionary value whose facts it has.
  struct Argument {
    const Type* type = nullptr;
    std::uint16_t value = 0;
  };

  std::string name;
  std::string kind;  // Steps of one kind can stand in for each other.
  Formula guard;
  std::vector<Effect> then;       // After a success.
  std::vector<Effect> otherwise;  // After a failure that was due.
  std::vector<Formula> failures;  // If one of these holds, it shall fail.
  std::vector<Argument> arguments;

  // Its conditions speak of the model: variable N before the step, and N + the number of variables after.
  Contract written;
  std::map<std::string, Condition> model_names;  // Those that its call and set-up use.

  // The same with holes in place of the model, as the runner has it.
  Contract compiled;
  std::vector<Hole> holes;
  std::vector<std::optional<size_t>> when_holes;  // For each clause, the hole that says whether it applies.
};

// Numbers of steps.
using Sequence = std::vector<std::uint16_t>;

enum class Coverage : std::uint8_t { states, transitions, pairs };

struct Cover {
  Coverage coverage = Coverage::pairs;
  std::vector<Formula> state;  // Models in which all these agree are in the same state.
};

struct Machine {
  static constexpr size_t max_steps = 1000;
  static constexpr size_t max_length = 200;  // Of a sequence.

  std::string name;    // With its prefix.
  std::string family;  // The machine that it extends in the end, or else itself.
  std::string place;
  std::vector<MachineObject> objects;
  std::vector<Formula> initial;  // Of each variable.
  std::vector<std::string> file_setup;
  Step start;  // Its set-up precedes every sequence.
  std::vector<Step> steps;
  Sequence probes;  // Those that end each sequence, where they may, to show what it left behind.
  std::vector<Cover> covers;
  size_t walks = 100;
  size_t walk_length = 16;
  std::vector<std::pair<std::string, Sequence>>
      causes;             // Findings that need one of these steps are shown as one.
  bool is_quick = false;  // No step takes more than microseconds, so a hang is soon known.
  std::string guess;      // What it takes for granted, if anything. Its findings are then only suspected.
  std::vector<std::shared_ptr<const Type>> own_types;  // That parameters of its steps have.
};

// The one parameter of a machine's cases. Its values are the names of sequences.
inline constexpr std::string_view sequence_parameter = "steps";

std::string name_of(const Machine& machine, const Sequence& sequence);  // "open_r+getc+flush"
// Nothing unless the machine has these steps, and its model allows them in this order.
std::optional<Sequence> sequence_named(const Machine& machine, std::string_view name);

std::string clause_name(const Step& step, const Clause& clause);  // "getc/ensures.byte"

// What a runner needs for these machines, each contract once.
std::vector<Contract> compiled_steps(std::span<const Machine> machines);

// Follows a machine's model. Its states last until it ends, or is told to forget them.
class Model {
 public:
  using State = std::vector<Datum>;

  explicit Model(const Machine& machine) : machine_(machine) {}

  State initial();
  Datum value(const Formula& formula, std::span<const Datum> state) { return formula(state, memory_); }
  bool allows(const State& state, size_t step) {
    return value(machine_.steps[step].guard, state).number != 0;
  }
  bool allows(const Sequence& sequence);
  bool must_fail(const State& state, const Step& step);
  State after(const State& state, const Step& step);
  State after(const State& state, size_t step) { return after(state, machine_.steps[step]); }
  std::uint64_t digest(const State& state, const Cover& cover);  // Of the state that the cover takes it for.
  void forget() { memory_.release(); }

 private:
  const Machine& machine_;
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace robust
