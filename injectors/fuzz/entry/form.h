// How the inputs of an entry point stand for calls under one contract.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "injectors/calls/arguments.h"
#include "injectors/fuzz/entry/image.h"

namespace robust {

struct EntryArgument {
  std::uint16_t pick = 0;  // As in c/exchange.h. The first values are the ordinary ones.
  std::string data;

  bool operator==(const EntryArgument&) const = default;
};
using EntryCall = std::vector<EntryArgument>;

// Whether a fuzzer has anything to make: otherwise `run` tries all that it could.
bool takes_made_values(const Contract& contract);

class EntryForm {
 public:
  // Throws if some parameter has no value that can be built.
  EntryForm(const Contract& contract, Survey& survey, Runner& runner);

  const Contract& contract() const { return contract_; }

  static std::string input_of(const EntryCall& call);
  std::optional<EntryCall> call_in(std::string_view input) const;
  std::optional<EntryCall> call_named(const std::vector<std::string>& names) const;

  // Ordinary values, and lengths that follow their buffers.
  EntryCall usual_call() const;
  // The same with these bytes for each parameter in turn that takes some.
  std::vector<EntryCall> calls_with(std::string_view bytes) const;
  // The same with each value of the dictionary, and each string that its values are made from.
  std::vector<EntryCall> first_calls() const;

  // Enters the call's values, with the number for each that follows another, and gives their row.
  std::vector<std::uint16_t> enter(const EntryCall& call, Arguments& arguments) const;

  // `slice` has the fields that concern one slice. The settings are those of `call`.
  std::string plan(entry_plan slice, const EntryCall& call) const;
  // Ordinary ones half of the time.
  EntryCall any_settings(std::uint64_t seed) const;

 private:
  struct Column {
    std::vector<const SurveyedValue*> values;
    std::vector<leader> leaders;
    std::set<std::string> strings;
    made_of stream = MADE_OF_NOTHING;
  };

  void find_leaders(size_t parameter);
  bool is_valid(size_t parameter, const EntryArgument& argument) const;

  const Contract& contract_;
  const RunnerIndex& index_;
  std::vector<Column> columns_;
};

}  // namespace robust
