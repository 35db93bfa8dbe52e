// One way to call a function, with what the call may and must do.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "targets/condition.h"
#include "typevalues/dictionary.h"

namespace robust {

struct Parameter {
  std::string name;
  const Type* type = nullptr;
  std::vector<std::uint16_t> values;  // Indices into the type's values.
  bool narrowed = false;              // The suite took some of the type's values from it.
  Condition writes;                   // Null for the default.
  bool guessed = false;               // Its type, so that any failure is only suspected.

  // Random streams, and those that a search or a fuzzer makes.
  bool takes_made_values() const { return type->random && !narrowed; }
};

struct Clause {
  enum class Kind : std::uint8_t {
    undefined,
    shall_fail,
    may_fail,
    shall_succeed,
    blocks,
    may_block,
    slow,
    may_raise,
    ends,
    ensures,
    on_failure,
    always,
    reference,
    cause,
    documented,  // From the profile.
  };

  struct Reference {
    std::string name;
    std::vector<Condition> of;
    std::vector<Condition> gives;
    double ulps = 0;
  };

  // What a profile's entry covers. An empty list covers everything.
  struct Covers {
    std::vector<std::string> clauses;
    std::vector<std::string> outcomes;
    std::string says;
  };

  Kind kind = Kind::undefined;
  std::string name;
  std::string source;
  std::string cause;
  Condition when;                  // Null if it always holds.
  Condition that;                  // A postcondition, or the status or signal of `ends`.
  bool by_signal = false;          // For `ends`.
  std::vector<std::string> names;  // Errors or signals. Empty for any.
  Reference reference;
  Covers covers;
  bool guess = false;  // A failure that it decides, or that it leaves undefined, is only suspected.
  std::vector<Condition> tolerated;  // Where programs rely on the call, so that wrappers let it through.

  // It says how to show a failure, and nothing of the call.
  bool is_annotation() const { return kind == Kind::cause || kind == Kind::documented; }
  bool is_postcondition() const {
    return kind == Kind::ensures || kind == Kind::on_failure || kind == Kind::always;
  }
};

std::string_view name_of(Clause::Kind kind);

// The clause in a line, as a finding quotes it.
std::string to_text(const Clause& clause);

struct Reporting {
  enum class Way : std::uint8_t { never, minus_one, condition };

  Way way = Way::never;
  Condition failed;
  Condition error;
  std::vector<std::string> codes;  // Empty if errors are errno values.
  bool guessed = false;
};

// What a call does to the life of handles.
struct Lifetime {
  Condition creates;               // A new live handle, after success. Null if there is none.
  std::optional<size_t> destroys;  // The number of the parameter whose life ends.
  bool creates_guessed = false;
  bool destroys_guessed = false;
};

// One line of a property. They take effect in the order written.
struct PropertyStep {
  enum class Kind : std::uint8_t { call, assumption, claim };

  Kind kind = Kind::call;
  std::string name;     // Empty for a call whose value is not used.
  std::string call;     // A C expression of the parameters and of earlier steps.
  Condition condition;  // If it is false, the case goes no further. A claim's is the `that` of its clause.
};

// A property stands wherever a function does, under the name "property.NAME".
inline constexpr std::string_view property_prefix = "property.";

constexpr bool is_property(std::string_view target) { return target.starts_with(property_prefix); }

// So does a state machine, under the name "machine.NAME".
inline constexpr std::string_view machine_prefix = "machine.";

constexpr bool is_machine(std::string_view target) { return target.starts_with(machine_prefix); }

constexpr bool is_function(std::string_view target) { return !is_property(target) && !is_machine(target); }

struct Contract {
  static constexpr size_t max_parameters = 16;
  static constexpr size_t max_clauses = 128;
  static constexpr size_t max_reals = 8;

  std::string function;
  std::string form;
  std::string place;
  std::string source;
  std::string header;
  std::set<std::string> headers;
  std::vector<std::string> first_headers;  // Those of `headers` that go before the others, in order.
  std::vector<std::string> libraries;
  std::vector<std::string> setup;  // C calls that precede the values.
  std::string result_type;
  std::vector<Parameter> parameters;
  std::string call;                 // A C expression of the parameters.
  std::vector<PropertyStep> steps;  // What a property has in place of `call`.
  std::set<std::string> callees;    // The library's functions that those steps call.
  bool macro = false;
  Reporting reports;
  Lifetime lifetime;
  bool keeps_errno = false;
  std::vector<Clause> clauses;  // The undefined ones first, and of those the guesses last.

  std::string name() const { return form.empty() ? function : function + "/" + form; }
};

// Unique among all the forms of a function: "lock/shall_fail.closed".
std::string clause_name(const Contract& contract, const Clause& clause);

// `headers` in the order in which to include them. `first` is a contract's `first_headers`.
std::vector<std::string> in_include_order(const std::set<std::string>& headers,
                                          const std::vector<std::string>& first);

// The statements of the contract's `setup`, a line each.
std::string setup_text(const Contract& contract);

// A bit for each of a contract's clauses.
using ClauseSet = __uint128_t;

constexpr ClauseSet only_clause(size_t number) { return ClauseSet{1} << number; }

constexpr size_t first_clause(ClauseSet clauses) {
  const auto low = static_cast<std::uint64_t>(clauses);
  return static_cast<size_t>(low != 0 ? std::countr_zero(low)
                                      : 64 + std::countr_zero(static_cast<std::uint64_t>(clauses >> 64)));
}

ClauseSet clauses_of(const Contract& contract, Clause::Kind kind);

}  // namespace robust
