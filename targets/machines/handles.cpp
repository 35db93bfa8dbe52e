#include "targets/machines/handles.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "targets/condition_walk.h"
#include "targets/machines/binding.h"

namespace robust {
namespace {

using Kind = Clause::Kind;

// Functions are called on the first. The second only comes and goes, which shows what handles share.
constexpr std::array<const char*, 2> handles{"handle", "other_handle"};
constexpr size_t most_sorts = 16;
constexpr size_t most_pairs = 50000;  // Beyond this, only transitions are covered.

std::string spelling(std::string_view type) {
  std::string words;
  for (const CToken& token : c_tokens(type)) {
    if (token.text != "const") words.append(token.text).push_back(' ');
  }
  return words;
}

std::string created_type(const Contract& contract) {
  const Term& created = *contract.lifetime.creates;
  if (created.form == Term::Form::outcome) return spelling(contract.result_type);
  if (created.form == Term::Form::parameter) return spelling(created.type->c);
  if (created.text != "*" || created.operands[0]->form != Term::Form::parameter) return "";
  const std::string pointer = spelling(created.operands[0]->type->c);
  return pointer.ends_with("* ") ? pointer.substr(0, pointer.size() - 2) : "";
}

bool mentions_fact(const Condition& condition, size_t parameter, const std::function<bool(size_t)>& counts) {
  return any_term(condition, [&](const Term& term) {
    return term.form == Term::Form::fact && term.operands[0]->number == parameter && counts(term.number);
  });
}

bool can_be_step(const Contract& contract) {
  const auto may_not_return = [](const Clause& clause) {
    return clause.kind >= Kind::blocks && clause.kind <= Kind::ends;
  };
  const auto is_state = [](const Parameter& parameter) { return parameter.type->setting != Setting::none; };
  return std::ranges::none_of(contract.clauses, may_not_return) &&
         std::ranges::none_of(contract.parameters, is_state) &&
         contract.clauses.size() < Contract::max_clauses;
}

// What the facts that a value declares settle of a condition, if anything.
std::optional<bool> settled_by(const Term& term, size_t parameter, const Value& value) {
  if (term.form == Term::Form::fact && term.sort == Sort::truth && term.operands[0]->number == parameter) {
    if (const auto said = value.declared.find(term.text); said != value.declared.end())
      return said->second != "0";
    return term.operands[0]->type->facts[term.number].probe.empty() ? std::optional(false) : std::nullopt;
  }
  if (term.text != "!" && term.text != "&&" && term.text != "||") return std::nullopt;
  const std::optional<bool> first = settled_by(*term.operands[0], parameter, value);
  if (term.text == "!") return first ? std::optional(!*first) : std::nullopt;
  const std::optional<bool> second = settled_by(*term.operands[1], parameter, value);
  const bool decisive = term.text == "||";
  if (first == decisive || second == decisive) return decisive;
  return first && second ? std::optional(!decisive) : std::nullopt;
}

// Whether the call may be defined with this value.
bool fits(const Contract& contract, size_t parameter, size_t value) {
  const Parameter& own = contract.parameters[parameter];
  return std::ranges::count(own.values, value) > 0 &&
         std::ranges::none_of(contract.clauses, [&](const Clause& clause) {
           return clause.kind == Kind::undefined && clause.when &&
                  settled_by(*clause.when, parameter, own.type->values[value]) == true;
         });
}

std::optional<std::uint16_t> usual_value(const Contract& contract, size_t parameter) {
  const Parameter& own = contract.parameters[parameter];
  const auto is_ordinary = [&](size_t value) { return own.type->values[value].ordinary; };
  const bool has_ordinary = std::ranges::any_of(own.values, is_ordinary);
  const auto usual = std::ranges::find_if(own.values, [&](size_t value) {
    return is_ordinary(value) == has_ordinary && fits(contract, parameter, value);
  });
  return usual != own.values.end() ? std::optional(*usual) : std::nullopt;
}

bool has_guess(const Contract& contract) {
  return contract.lifetime.creates_guessed || contract.lifetime.destroys_guessed ||
         std::ranges::any_of(contract.clauses, &Clause::guess) ||
         std::ranges::any_of(contract.parameters, &Parameter::guessed);
}

struct Use {
  const Contract* contract;
  size_t parameter;
};

// The model has a number for each handle: 0 if it is not live, and else that of its sort. Ordinary values are
// of one sort if the same functions take them.
class HandleMachine {
 public:
  HandleMachine(const Type& type, std::vector<Use> uses, const Support& support)
      : type_(type), uses_(std::move(uses)), scope_{support} {
    machine_ = {.name = std::string(machine_prefix) + type.name, .family = type.name, .place = type.place};
    for (const char* handle : handles) {
      scope_.names[handle] = variable_term(handle, machine_.objects.size(), Sort::number);
      machine_.objects.push_back({handle, type.c});
      machine_.initial.push_back(formula("0"));
    }
    machine_.start.written = blank("start");
    machine_.start.written.setup = machine_.file_setup = uses_[0].contract->setup;
    compile(machine_.start, machine_);
    // They are live, and often richer than what a constructor gives.
    for (size_t value = 0; value < type.values.size(); ++value) {
      if (type.values[value].ordinary) add_value(static_cast<std::uint16_t>(value));
    }
  }

  void add_creator(const Contract& contract) {
    std::optional<Step> step = step_of(contract, std::nullopt, 0);
    // Among several sorts, only a value that is made in the same way can tell which this is.
    const auto like = std::ranges::find_if(sorts_, [&](const HandleSort& sort) {
      return sorts_.size() == 1 ||
             type_.values[sort.example].make.find(contract.function + "(") != std::string::npos;
    });
    if (!step || like == sorts_.end()) return;
    const std::string keep = fmt::format("{} = {}", handles[0], to_text(contract.lifetime.creates));
    step->written.call =
        contract.result_type == "void"
            ? fmt::format("({}, {})", contract.call, keep)
            : fmt::format("({{ {} = {}; {}; result; }})", c_declaration(contract.result_type, "result"),
                          contract.call, keep);
    add_creation(*std::move(step), 0, static_cast<size_t>(like - sorts_.begin()));
  }

  std::optional<Machine> finish() {
    if (sorts_.empty()) return std::nullopt;
    for (size_t use = 0; use < uses_.size(); ++use) add_use(use);
    const bool is_small = machine_.steps.size() * machine_.steps.size() * sorts_.size() <= most_pairs;
    machine_.covers = {
        {is_small ? Coverage::pairs : Coverage::transitions, {formula(handles[0])}},
        {Coverage::transitions, {formula(handles[0]), formula(fmt::format("{} != 0", handles[1]))}}};
    return std::move(machine_);
  }

 private:
  struct HandleSort {
    std::vector<bool> uses;  // Those that take it.
    std::uint16_t example;
  };

  void add_value(std::uint16_t value) {
    std::vector<bool> uses;
    uses.reserve(uses_.size());
    for (const Use& use : uses_) uses.push_back(fits(*use.contract, use.parameter, value));
    if (std::ranges::count(uses, true) == 0) return;
    const auto sort =
        static_cast<size_t>(std::ranges::find(sorts_, uses, &HandleSort::uses) - sorts_.begin());
    const bool is_first = sort == sorts_.size();
    if (is_first && sort == most_sorts) return;
    if (is_first) sorts_.push_back({std::move(uses), value});
    for (size_t slot = 0; slot < (is_first ? handles.size() : 1); ++slot) {
      Step step{.name = type_.values[value].name, .arguments = {{&type_, value}}, .written = blank("value")};
      step.written.parameters.push_back({"made", &type_, {value}});
      step.written.call = fmt::format("{} = made", handles.at(slot));
      add_creation(std::move(step), slot, sort);
    }
  }

  void add_creation(Step step, size_t slot, size_t sort) {
    step.kind = "create";
    step.guard = formula(fmt::format("{} == 0", handles.at(slot)));
    step.then.push_back({slot, formula(std::to_string(sort + 1))});
    add(std::move(step), slot);
  }

  void add_use(size_t use) {
    const auto& [contract, parameter] = uses_[use];
    const bool destroys = contract->lifetime.destroys == parameter;
    std::vector<size_t> sorts;
    for (size_t sort = 0; sort < sorts_.size(); ++sort) {
      if (sorts_[sort].uses[use]) sorts.push_back(sort + 1);
    }
    for (size_t slot = 0; !sorts.empty() && slot < (destroys ? handles.size() : 1); ++slot) {
      std::optional<Step> step = step_of(*contract, parameter, slot);
      if (!step) return;
      step->arguments[parameter].value = sorts_[sorts[0] - 1].example;
      step->kind = destroys ? "destroy" : contract->function;
      step->guard = formula(fmt::format("{} in [{}]", handles.at(slot), fmt::join(sorts, ", ")));
      if (destroys) step->then.push_back({slot, formula("0")});
      if (add(*std::move(step), slot) && destroys && slot == 0 && machine_.probes.size() < most_sorts)
        machine_.probes.push_back(static_cast<std::uint16_t>(machine_.steps.size() - 1));
    }
  }

  Formula formula(const std::string& text) const { return {parse_expression(text, scope_), type_.place}; }

  void suspect(const std::string& guess) {
    if (machine_.guess.empty()) machine_.guess = guess;
  }

  Contract blank(const std::string& function) const {
    const Contract& model = *uses_[0].contract;
    Contract contract{.function = function,
                      .place = type_.place,
                      .header = model.header,
                      .headers = model.headers,
                      .first_headers = model.first_headers,
                      .libraries = model.libraries,
                      .result_type = "void",
                      .macro = true};
    contract.headers.insert(type_.headers.begin(), type_.headers.end());
    return contract;
  }

  // The handle keeps the facts that the ordinary value has when it is new. What rests on those is left to
  // single calls, and so are errors: here any is lawful.
  std::optional<Step> step_of(const Contract& contract, std::optional<size_t> parameter, size_t slot) {
    Step step{.name = contract.function + (contract.form.empty() ? "" : "_" + contract.form),
              .written = contract};
    Contract& own = step.written;
    own.setup.clear();
    for (size_t i = 0; i < own.parameters.size(); ++i) {
      const std::optional<std::uint16_t> value = usual_value(contract, i);
      if (!value) return std::nullopt;
      own.parameters[i].values = {*value};
      step.arguments.push_back({own.parameters[i].type, *value});
    }
    if (has_guess(contract)) suspect("that calls on a live handle may come in any order");
    const auto rests_on = [&](const Clause& clause, const std::function<bool(size_t)>& counts) {
      return parameter && (mentions_fact(clause.when, *parameter, counts) ||
                           mentions_fact(clause.that, *parameter, counts));
    };
    std::erase_if(own.clauses, [&](const Clause& clause) {
      return clause.kind != Kind::undefined &&
             (!clause.is_postcondition() || rests_on(clause, [](size_t) { return true; }));
    });
    own.clauses.push_back({.kind = Kind::may_fail, .name = "any", .source = own.source});
    if (!parameter) return step;
    const Type& original = *own.parameters[*parameter].type;
    const auto may_change = [&](size_t number) {
      const Fact& fact = original.facts[number];
      const auto file_of = [](const std::string& place) { return place.substr(0, place.rfind(':')); };
      return !fact.probe.empty() && file_of(fact.place) == file_of(original.place);
    };
    if (std::ranges::any_of(own.clauses, [&](const Clause& clause) { return rests_on(clause, may_change); }))
      suspect("that earlier calls leave the handle fit for " + contract.function);
    own.parameters[*parameter].type = &stand_in(original, slot);
    own.parameters[*parameter].values = {0};
    return step;
  }

  // A type whose one value is the machine's handle.
  const Type& stand_in(const Type& original, size_t slot) {
    const std::string name =
        fmt::format("{} as the {} of {}", original.name, handles.at(slot), machine_.name);
    for (const std::shared_ptr<const Type>& known : machine_.own_types) {
      if (known->name == name) return *known;
    }
    Type type{
        .name = name, .c = original.c, .place = original.place, .headers = machine_.start.written.headers};
    // A constructor whose failures are not known may have given none.
    const std::string object = runner_name(machine_.objects[slot]);
    type.values.push_back({handles.at(slot), sort_of(type_.c) == Sort::pointer
                                                 ? fmt::format("(require({0} != NULL), {0})", object)
                                                 : object});
    return *machine_.own_types.emplace_back(std::make_shared<const Type>(std::move(type)));
  }

  bool add(Step step, size_t slot) {
    if (machine_.steps.size() == Machine::max_steps) return false;
    if (slot > 0) step.name.insert(0, "other_");
    while (std::ranges::count(machine_.steps, step.name, &Step::name) > 0) step.name += "_";
    compile(step, machine_);
    machine_.steps.push_back(std::move(step));
    return true;
  }

  const Type& type_;
  std::vector<Use> uses_;
  std::vector<HandleSort> sorts_;
  Scope scope_;
  Machine machine_;
};

std::vector<Use> uses_of(const Type& type, std::span<const Contract> contracts) {
  std::vector<Use> uses;
  for (const Contract& contract : contracts) {
    const auto& [creates, destroys] = std::tie(contract.lifetime.creates, contract.lifetime.destroys);
    auto taken = static_cast<size_t>(std::ranges::find(contract.parameters, &type, &Parameter::type) -
                                     contract.parameters.begin());
    if (destroys && contract.parameters[*destroys].type == &type) taken = *destroys;
    const bool initialises = creates && creates->form == Term::Form::parameter && creates->number == taken;
    if (taken < contract.parameters.size() && !initialises && can_be_step(contract))
      uses.push_back({&contract, taken});
  }
  return uses;
}

}  // namespace

std::vector<Machine> handle_machines(std::span<const Contract> contracts, const Support& support) {
  std::map<std::string, const Type*> types;
  std::map<std::string, size_t> spellings;
  for (const Contract& contract : contracts) {
    if (!contract.lifetime.destroys) continue;
    const Type* type = contract.parameters[*contract.lifetime.destroys].type;
    if (is_c_name(type->name) && types.try_emplace(type->name, type).second) ++spellings[spelling(type->c)];
  }
  std::vector<Machine> machines;
  for (const auto& [name, type] : types) {
    std::vector<Use> uses = uses_of(*type, contracts);
    if (uses.size() < 2) continue;
    HandleMachine machine(*type, std::move(uses), support);
    // Where several types have one C type, a constructor does not say which it makes.
    const std::string spelled = spelling(type->c);
    for (const Contract& contract : contracts) {
      if (spellings[spelled] == 1 && contract.lifetime.creates && created_type(contract) == spelled &&
          can_be_step(contract))
        machine.add_creator(contract);
    }
    if (std::optional<Machine> made = machine.finish()) machines.push_back(*std::move(made));
  }
  return machines;
}

}  // namespace robust
