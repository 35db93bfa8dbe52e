#include "injectors/fuzz/entry/form.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "typevalues/made_value.h"
#include "typevalues/random.h"

namespace robust {
namespace {

using Kind = Clause::Kind;
using Stream = RandomValues::Stream;

made_of stream_of(const Parameter& parameter) {
  const Type& type = *parameter.type;
  if (parameter.narrowed || type.setting != Setting::none) return MADE_OF_NOTHING;
  return is_made_of(type, Stream::bytes)     ? MADE_OF_BYTES
         : is_made_of(type, Stream::text)    ? MADE_OF_TEXT
         : is_made_of(type, Stream::integer) ? MADE_OF_INTEGER
         : is_made_of(type, Stream::real)    ? MADE_OF_REAL
                                             : MADE_OF_NOTHING;
}

void collect(const Condition& term, std::vector<const Term*>& terms) {
  if (!term) return;
  terms.push_back(term.get());
  if (term->form == Term::Form::fact) return;
  for (const Condition& operand : term->operands) collect(operand, terms);
}

std::set<std::string> strings_of(const Type& type) {
  std::set<std::string> strings;
  for (const Value& value : type.values) {
    for (const std::string& text : strings_in(value.make)) strings.insert(text.substr(0, MOST_DATA));
  }
  return strings;
}

}  // namespace

bool takes_made_values(const Contract& contract) {
  return std::ranges::any_of(contract.parameters, [](const Parameter& parameter) {
    return stream_of(parameter) != MADE_OF_NOTHING;
  });
}

EntryForm::EntryForm(const Contract& contract, Survey& survey, Runner& runner)
    : contract_(contract), index_(survey.built().index) {
  for (const Parameter& parameter : contract.parameters) {
    const Type& type = *parameter.type;
    Column& column = columns_.emplace_back();
    if (survey.built().why_left_out(random_key(type)).empty()) column.stream = stream_of(parameter);
    if (takes_bytes(column.stream)) column.strings = strings_of(type);
    const std::vector<SurveyedValue>& surveyed = survey.of(type, runner).values;
    for (const std::uint16_t number : parameter.values) {
      if (surveyed[number].unusable == Class::pass) column.values.push_back(&surveyed[number]);
    }
    std::ranges::stable_partition(
        column.values, [&](const SurveyedValue* value) { return type.values[value->choice.index].ordinary; });
    if (column.values.empty() && column.stream == MADE_OF_NOTHING) {
      throw std::runtime_error(parameter.values.empty() ? parameter.name + " has no value"
                                                        : surveyed[parameter.values.front()].reason);
    }
  }
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].stream == MADE_OF_INTEGER) find_leaders(i);
  }
}

// An integer follows the numbers of other arguments that a clause sets it against: `n > buf.size`. The
// undefined clauses come first.
void EntryForm::find_leaders(size_t parameter) {
  std::vector<leader>& leaders = columns_[parameter].leaders;
  for (const Clause& clause : contract_.clauses) {
    std::vector<const Term*> terms;
    collect(clause.when, terms);
    const auto is_it = [&](const Term* term) {
      return term->form == Term::Form::parameter && term->number == parameter;
    };
    if (std::ranges::none_of(terms, is_it)) continue;
    for (const Term* term : terms) {
      if (term->form != Term::Form::fact || term->sort != Sort::number) continue;
      const leader found{static_cast<std::uint16_t>(term->operands[0]->number),
                         static_cast<std::uint16_t>(term->number)};
      const auto is_same = [&](leader other) {
        return other.parameter == found.parameter && other.fact == found.fact;
      };
      if (columns_[found.parameter].stream != MADE_OF_INTEGER && leaders.size() < MOST_LEADERS &&
          std::ranges::none_of(leaders, is_same)) {
        leaders.push_back(found);
      }
    }
  }
}

std::string EntryForm::input_of(const EntryCall& call) {
  std::string input;
  for (const EntryArgument& one : call) {
    const argument header{one.pick, static_cast<std::uint16_t>(one.data.size())};
    input.append(reinterpret_cast<const char*>(&header), sizeof header).append(one.data);
  }
  return input;
}

bool EntryForm::is_valid(size_t parameter, const EntryArgument& argument) const {
  const Column& column = columns_[parameter];
  if (argument.pick == PICK_MADE) return column.stream != MADE_OF_NOTHING;
  return follows(argument.pick) ? size_t{argument.pick} - PICK_FOLLOWS < column.leaders.size()
                                : argument.pick < column.values.size();
}

// A case can write to the tally that this comes from.
std::optional<EntryCall> EntryForm::call_in(std::string_view input) const {
  EntryCall call;
  for (argument header{}; call.size() < columns_.size(); input.remove_prefix(sizeof header + header.size)) {
    if (input.copy(reinterpret_cast<char*>(&header), sizeof header) < sizeof header ||
        input.size() < sizeof header + header.size) {
      return std::nullopt;
    }
    call.push_back({header.pick, std::string(input.substr(sizeof header, header.size))});
    if (!is_valid(call.size() - 1, call.back())) return std::nullopt;
  }
  return call;
}

std::optional<EntryCall> EntryForm::call_named(const std::vector<std::string>& names) const {
  if (names.size() != columns_.size()) return std::nullopt;
  EntryCall call;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::vector<const SurveyedValue*>& values = columns_[i].values;
    const auto own = std::ranges::find(values, names[i], &SurveyedValue::name);
    const std::optional<RandomValues>& recipe = contract_.parameters[i].type->random;
    const std::optional<std::string> data = recipe ? made_data(*recipe, names[i]) : std::nullopt;
    if (own == values.end() && (!data || columns_[i].stream == MADE_OF_NOTHING)) return std::nullopt;
    call.push_back(data ? EntryArgument{PICK_MADE, *data}
                        : EntryArgument{static_cast<std::uint16_t>(own - values.begin())});
  }
  return call;
}

EntryCall EntryForm::usual_call() const {
  EntryCall call(columns_.size());
  for (size_t i = 0; i < call.size(); ++i) {
    const Column& column = columns_[i];
    if (takes_bytes(column.stream)) call[i] = {PICK_MADE, "a"};
    if (column.values.empty() && !takes_bytes(column.stream)) call[i] = {PICK_MADE, data_of(std::int64_t{0})};
    if (!column.leaders.empty()) call[i] = {PICK_FOLLOWS};
  }
  return call;
}

std::vector<EntryCall> EntryForm::calls_with(std::string_view bytes) const {
  std::vector<EntryCall> calls;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (!takes_bytes(columns_[i].stream)) continue;
    const size_t size = columns_[i].stream == MADE_OF_TEXT ? bytes.find('\0') : bytes.size();
    calls.emplace_back(usual_call())[i].data = bytes.substr(0, size);
  }
  return calls;
}

std::vector<EntryCall> EntryForm::first_calls() const {
  std::vector<EntryCall> calls{usual_call()};
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    if (contract_.parameters[i].type->setting != Setting::none) continue;
    for (const std::string& text : column.strings) calls.emplace_back(calls.front())[i].data = text;
    // The dictionary's long strings would be in the way: mutation cannot change them.
    for (size_t pick = 0; pick < column.values.size() && !takes_bytes(column.stream); ++pick)
      calls.emplace_back(calls.front())[i] = {static_cast<std::uint16_t>(pick)};
  }
  return calls;
}

std::vector<std::uint16_t> EntryForm::enter(const EntryCall& call, Arguments& arguments) const {
  std::vector<std::uint16_t> row(call.size());
  for (const bool wants_followers : {false, true}) {
    for (size_t i = 0; i < call.size(); ++i) {
      if (follows(call[i].pick) != wants_followers) continue;
      std::string data = call[i].data;
      if (wants_followers) {
        const leader followed = columns_[i].leaders[size_t{call[i].pick} - PICK_FOLLOWS];
        const auto& facts = arguments.value(followed.parameter, row[followed.parameter]).choice.facts;
        data = data_of(followed.fact < facts.size() ? facts[followed.fact] : 0);
      }
      const std::optional<RandomValues>& recipe = contract_.parameters[i].type->random;
      row[i] =
          arguments.enter(i, call[i].pick >= PICK_FOLLOWS && recipe ? made_name(*recipe, data)
                                                                    : columns_[i].values[call[i].pick]->name);
    }
    arguments.probe();
  }
  return row;
}

std::string EntryForm::plan(entry_plan slice, const EntryCall& call) const {
  FileImage<entry_plan> image;
  std::set<std::string> words;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Type& type = *contract_.parameters[i].type;
    std::vector<value_entry> entries;
    for (const SurveyedValue* value : columns_[i].values)
      entries.push_back({.index = value->choice.index, .facts = image.add(value->choice.facts).offset});
    slice.parameter[i] = {.type = index_.types.at(type.name),
                          .made_of = columns_[i].stream,
                          .facts = static_cast<std::uint32_t>(type.facts.size()),
                          .is_setting = type.setting != Setting::none,
                          .setting_pick = call[i].pick,
                          .values = image.add(entries),
                          .leaders = image.add(columns_[i].leaders)};
    words.insert(columns_[i].strings.begin(), columns_[i].strings.end());
  }
  slice.contract = index_.contracts.at(contract_.name());
  slice.parameters = static_cast<std::uint32_t>(columns_.size());
  // Besides the undefined calls, those that would lawfully cost the search its process.
  slice.avoided = on_wire(clauses_of(contract_, Kind::undefined) | clauses_of(contract_, Kind::blocks) |
                          clauses_of(contract_, Kind::may_block) | clauses_of(contract_, Kind::ends));
  slice.words = image.add_words(words);
  slice.input = image.add(input_of(call));
  return image.with(slice);
}

EntryCall EntryForm::any_settings(std::uint64_t seed) const {
  EntryCall call = usual_call();
  Random random(seed);
  for (size_t i = 0; i < call.size(); ++i) {
    if (contract_.parameters[i].type->setting != Setting::none && random.below(2) == 0)
      call[i].pick = static_cast<std::uint16_t>(random.below(columns_[i].values.size()));
  }
  return call;
}

}  // namespace robust
