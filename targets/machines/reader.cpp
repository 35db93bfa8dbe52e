#include "targets/machines/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "targets/machines/binding.h"
#include "targets/selection.h"
#include "targets/term_building.h"

namespace robust {
namespace {

using Kind = Clause::Kind;

constexpr size_t max_lineage = 8;
constexpr size_t max_variables = 256;
constexpr std::int64_t max_walks = 10000;

const std::vector<std::string>& machine_keys() {
  static const std::vector<std::string> keys{
      "extends",   "without", "header", "source", "objects", "setting", "setup",       "model", "let",
      "invariant", "kind",    "step",   "probes", "cover",   "walks",   "walk_length", "quick", "cause"};
  return keys;
}

// The keys that a step and a kind both have, and `own`.
std::vector<std::string> step_keys(std::vector<std::string> own) {
  own.insert(own.end(),
             {"when", "setup", "call", "returns", "macro", "let", "reports", "keeps_errno", "source",
              "shall_fail", "may_fail", "ensures", "on_failure", "always", "then", "otherwise"});
  return own;
}

// Reports a fault in a condition at the place where it is written.
template <typename Read>
auto read_at(const Toml& written, Read read) {
  try {
    return read();
  } catch (const std::invalid_argument& error) {
    written.fail(fmt::format("in \"{}\": {}", written.key(), error.what()));
  }
}

Condition expression_in(const Toml& written, const Scope& scope, bool must_be_truth = false) {
  const std::string text = expression_text(written);
  return read_at(written, [&] { return (must_be_truth ? parse_condition : parse_expression)(text, scope); });
}

Formula formula_of(const Condition& condition, const Toml& written) {
  return read_at(written, [&] { return Formula(condition, written.place()); });
}

class MachineReader {
 public:
  MachineReader(const WrittenFunction& written, const MachineContext& context)
      : written_(written), context_(context), before_{context.contracts.support}, after_{before_.support} {
    machine_.name = std::string(machine_prefix) + written.table.key();
    machine_.place = written.table.place();
    written.table.require_c_name();
    read_lineage();
    machine_.family = lineage_.front().table.key();
  }

  Machine read() {
    read_names();
    read_start();
    for (const Toml& invariant : inherited("invariant")) read_invariant(invariant);
    for (const Toml& table : inherited("step")) {
      if (machine_.steps.size() == Machine::max_steps)
        table.fail(fmt::format("{} has more than {} steps", machine_.name, Machine::max_steps));
      machine_.steps.push_back(read_step(table));
    }
    if (machine_.steps.empty()) written_.table.fail(machine_.name + " has no step");
    read_plan();
    for (const Toml& cause : inherited("cause")) read_cause(cause);
    return std::move(machine_);
  }

 private:
  void read_lineage() {
    lineage_ = {written_};
    for (;;) {
      lineage_.front().table.allow_only(machine_keys());
      const std::optional<Toml> extends = lineage_.front().table.find("extends");
      if (!extends) return;
      const auto base = context_.machines.find(extends->text());
      if (base == context_.machines.end())
        extends->fail(fmt::format("unknown machine \"{}\"", extends->text()));
      if (lineage_.size() == max_lineage)
        extends->fail(
            fmt::format("machines extend each other in a circle, or more than {} deep", max_lineage));
      lineage_.insert(lineage_.begin(), base->second);
    }
  }

  std::optional<Toml> latest(std::string_view key) const {
    std::optional<Toml> found;
    for (const WrittenFunction& one : lineage_) {
      if (std::optional<Toml> own = one.table.find(key)) found = std::move(own);
    }
    return found;
  }

  // The entries under `key` of all the lineage. One that is written again keeps its place.
  std::vector<Toml> inherited(const std::string& key) const {
    std::vector<Toml> entries;
    for (const WrittenFunction& one : lineage_) {
      if (key == "step" || key == "invariant") {
        const std::vector<std::string> unwanted = one.table.texts("without");
        std::erase_if(entries, [&](const Toml& entry) { return matches_any(unwanted, entry.key()); });
      }
      std::set<std::string> own;
      for (const Toml& table : one.table.items(key)) {
        for (const Toml& entry : key == "step" ? context_.members(table) : std::vector{table}) {
          entry.require_c_name();
          if (!own.insert(entry.key()).second)
            entry.fail(fmt::format("\"{}\" is already defined", entry.key()));
          const auto same = std::ranges::find(entries, entry.key(), &Toml::key);
          (same != entries.end() ? *same : entries.emplace_back(entry)) = entry;
        }
      }
    }
    return entries;
  }

  void define(const Toml& named, const Condition& before, Condition after) {
    static const std::set<std::string> reserved{"result", "errno", "error", "failed", "true", "false", "in"};
    if (reserved.contains(named.key()) || !before_.names.try_emplace(named.key(), before).second)
      named.fail(fmt::format("the name \"{}\" is taken", named.key()));
    after_.names[named.key()] = std::move(after);
  }

  void read_names() {
    add_model_functions(before_);
    add_model_functions(after_);
    const std::vector<Toml> variables = inherited("model");
    if (variables.size() > max_variables)
      variables.back().fail(fmt::format("a model has at most {} variables", max_variables));
    for (const Toml& variable : variables) {
      const size_t number = variables_.size();
      variables_.push_back(variable.key());
      const Sort sort =
          machine_.initial.emplace_back(formula_of(expression_in(variable, before_), variable)).sort();
      define(variable, variable_term(variable.key(), number, sort),
             variable_term(variable.key(), variables.size() + number, sort));
    }
    for (const Toml& object : inherited("objects")) {
      machine_.objects.push_back({object.key(), object.text()});
      const Condition term = new_term(Term::Form::constant, Sort::unknown, object.key());
      define(object, term, term);
    }
    for (const Toml& let : inherited("let"))
      define(let, expression_in(let, before_), expression_in(let, after_));
  }

  // Every step has the headers and libraries of the whole lineage.
  Contract blank_contract(const Toml& table, const std::string& function) const {
    Contract contract{.function = function, .place = table.place()};
    for (const WrittenFunction& one : lineage_) read_surroundings(contract, one.table, one.file);
    contract.setup.clear();
    return contract;
  }

  void read_start() {
    Contract& contract = machine_.start.written = blank_contract(written_.table, "start");
    contract.result_type = "void";
    contract.macro = true;
    contract.setup = machine_.file_setup = written_.file.texts("setup");
    if (const std::optional<Toml> setup = latest("setup")) {
      for (const std::string& call : setup->texts()) contract.setup.push_back(call);
    }
    for (const Toml& setting : inherited("setting")) {
      const Type& type = context_.contracts.dictionary.type(setting.key(), setting);
      if (type.setting != Setting::first)
        setting.fail(fmt::format("type \"{}\" is not a setting that comes first", type.name));
      const auto number = static_cast<std::uint16_t>(type.value_named(setting.text(), setting));
      contract.parameters.push_back({type.name, &type, {number}});
      machine_.start.arguments.push_back({&type, number});
    }
    finish(machine_.start, written_.table, before_);
  }

  void read_invariant(const Toml& written) {
    Clause& clause = invariants_.emplace_back(Clause{.kind = Kind::always, .name = written.key()});
    if (written.is_table()) {
      written.allow_only({"when", "that", "source", "cause"});
      clause.cause = written.text("cause");
      clause.source = written.text("source");
      if (const std::optional<Toml> when = written.find("when")) {
        clause.when = expression_in(*when, after_, true);
        formula_of(clause.when, *when);
      }
    }
    clause.that = expression_in(written.is_table() ? written.at("that") : written, after_, true);
  }

  // The step's kind, if that has a table, and then the step itself.
  std::vector<Toml> bodies_of(const Toml& table) {
    static const std::vector<std::string> own_keys = step_keys({"kind", "each"});
    static const std::vector<std::string> kind_keys = step_keys({});
    table.allow_only(own_keys);
    if (kinds_.empty()) kinds_ = inherited("kind");
    const auto kind = std::ranges::find(kinds_, table.text("kind"), &Toml::key);
    if (kind == kinds_.end()) return {table};
    kind->allow_only(kind_keys);
    return {*kind, table};
  }

  Contract call_of(const Toml& table, const std::vector<Toml>& bodies) const {
    const std::string call = table.text("call", bodies[0].text("call"));
    const std::vector<CName> names = c_names(call);
    const auto is_foreign = [&](const CName& name) {
      const bool is_own =
          before_.names.contains(name.text) || (table.find("let") && table.at("let").find(name.text));
      return !name.tag && (name.called || !is_own) && before_.support.find(name.text) == nullptr &&
             name.text != "sizeof" &&
             std::ranges::any_of(name.text, [](char letter) { return letter >= 'a'; });
    };
    // The step's function is the library's: the first that it calls, or else hands to a support function.
    const auto first_call = std::ranges::find_if(names, &CName::called);
    auto called =
        std::ranges::find_if(names, [&](const CName& name) { return name.called && is_foreign(name); });
    const bool is_direct = called != names.end();
    if (!is_direct) called = std::find_if(first_call, names.end(), is_foreign);
    if (called == names.end()) called = first_call;
    if (called == names.end())
      table.fail(fmt::format("step \"{}\" needs a \"call\" of a function", table.key()));
    Contract contract = blank_contract(table, std::string(called->text));
    contract.call = call;
    contract.result_type = "long";
    contract.macro = !is_direct;
    for (const Toml& body : bodies) {
      contract.result_type = body.text("returns", contract.result_type);
      contract.macro = body.boolean("macro", contract.macro);
      contract.source = body.text("source", contract.source);
      for (const std::string& line : body.texts("setup")) contract.setup.push_back(line);
    }
    return contract;
  }

  void read_effects(const std::vector<Toml>& written, const Scope& scope,
                    std::vector<Step::Effect>& effects) const {
    for (const Toml& one : written) {
      const auto number = static_cast<size_t>(std::ranges::find(variables_, one.key()) - variables_.begin());
      if (number == variables_.size())
        one.fail(
            fmt::format("the model has no variable \"{}\"{}", one.key(), suggestion(one.key(), variables_)));
      Formula value = formula_of(expression_in(one, scope), one);
      if (value.sort() != machine_.initial[number].sort())
        one.fail(
            fmt::format("\"{}\" must stay what it starts as: a number, a truth value or a text", one.key()));
      std::erase_if(effects, [&](const Step::Effect& effect) { return effect.variable == number; });
      effects.push_back({number, std::move(value)});
    }
  }

  Step read_step(const Toml& table) {
    const std::vector<Toml> bodies = bodies_of(table);
    Step step{
        .name = table.key(), .kind = table.text("kind", table.key()), .written = call_of(table, bodies)};
    Scope scope{before_.support, sort_of(step.written.result_type), before_.names};
    // A kind speaks of names that each of its steps defines.
    for (const Toml& let : table.items("let")) {
      if (before_.names.contains(let.key())) let.fail(fmt::format("the name \"{}\" is taken", let.key()));
      scope.names[let.key()] = expression_in(let, scope);
    }
    Scope guards{scope.support, scope.result, {{"allowed", parse_condition("true", scope)}}};
    for (const Toml& body : bodies) {
      read_clauses(step.written, body, scope, context_.contracts);
      read_effects(body.items("then"), scope, step.then);
      read_effects(body.items("otherwise"), scope, step.otherwise);
      if (const std::optional<Toml> when = body.find("when")) {
        formula_of(guards.names["own"] = expression_in(*when, scope, true), *when);
        guards.names["allowed"] = read_at(*when, [&] { return parse_condition("allowed && own", guards); });
      }
    }
    step.guard = formula_of(guards.names["allowed"], table);
    for (const Clause& clause : step.written.clauses) {
      if (clause.kind != Kind::shall_fail && clause.kind != Kind::may_fail) continue;
      Formula when = formula_of(clause.when ? clause.when : parse_condition("true", scope), table);
      if (clause.kind == Kind::shall_fail) step.failures.push_back(std::move(when));
    }
    add_invariants(step.written, table);
    const std::vector<std::string> names{machine_.name, machine_.name + "/" + step.name};
    for (const Deviation& deviation : context_.contracts.deviations) {
      const bool applies = std::ranges::any_of(deviation.functions, [&](const std::string& glob) {
        return is_machine(glob) && (matches_any({glob}, names[0]) || matches_any({glob}, names[1]));
      });
      if (applies) read_deviation(step.written, deviation, scope, context_.contracts);
    }
    finish(step, table, scope);
    return step;
  }

  void add_invariants(Contract& contract, const Toml& table) const {
    // The model does not follow a failure that is merely allowed.
    const bool may_stray = clauses_of(contract, Kind::may_fail) != 0;
    for (Clause clause : invariants_) {
      if (may_stray) clause.kind = Kind::ensures;
      if (clause.source.empty()) clause.source = contract.source;
      contract.clauses.push_back(std::move(clause));
    }
    if (contract.clauses.size() > Contract::max_clauses)
      table.fail(fmt::format("step \"{}\" has more than {} clauses", table.key(), Contract::max_clauses));
  }

  void finish(Step& step, const Toml& table, const Scope& scope) const {
    const std::string source = setup_text(step.written) + step.written.call;
    for (const CName& name : c_names(source)) {
      const auto known = scope.names.find(name.text);
      if (name.called || name.tag || known == scope.names.end()) continue;
      if (std::ranges::count(machine_.objects, name.text, &MachineObject::name) == 0)
        step.model_names.insert(*known);
    }
    read_at(table, [&] { compile(step, machine_); });
  }

  void read_cause(const Toml& written) {
    Sequence& steps = machine_.causes.emplace_back(written.key(), Sequence{}).second;
    for (size_t step = 0; step < machine_.steps.size(); ++step) {
      if (matches_any(written.texts(), machine_.steps[step].name))
        steps.push_back(static_cast<std::uint16_t>(step));
    }
    if (steps.empty())
      written.fail(fmt::format("no step of {} matches cause \"{}\"", machine_.name, written.key()));
  }

  void read_plan() {
    if (const std::optional<Toml> probes = latest("probes")) {
      for (const std::string& name : probes->texts()) {
        const auto step = std::ranges::find(machine_.steps, name, &Step::name);
        if (step == machine_.steps.end())
          probes->fail(fmt::format("{} has no step \"{}\"", machine_.name, name));
        machine_.probes.push_back(static_cast<std::uint16_t>(step - machine_.steps.begin()));
      }
      if (machine_.probes.size() > Machine::max_length / 4)
        probes->fail(fmt::format("there are more than {} probes", Machine::max_length / 4));
    }
    static const std::vector<std::string> names{"states", "transitions", "pairs"};
    const Toml covers = latest("cover") ? *latest("cover") : written_.table.at("cover");
    covers.allow_only(names);
    for (const Toml& written : covers.items()) {
      const auto coverage = static_cast<Coverage>(std::ranges::find(names, written.key()) - names.begin());
      const bool has_several = !written.items().empty() && written.items()[0].is_array();
      for (const Toml& state : has_several ? written.items() : std::vector{written}) {
        Cover& cover = machine_.covers.emplace_back(Cover{coverage});
        for (const Toml& expression : state.items())
          cover.state.push_back(formula_of(expression_in(expression, before_), expression));
      }
    }
    if (const std::optional<Toml> quick = latest("quick")) machine_.is_quick = quick->boolean();
    if (const std::optional<Toml> walks = latest("walks"))
      machine_.walks = static_cast<size_t>(walks->integer(0, max_walks));
    if (const std::optional<Toml> length = latest("walk_length"))
      machine_.walk_length = static_cast<size_t>(length->integer(1, Machine::max_length / 2));
  }

  const WrittenFunction& written_;
  const MachineContext& context_;
  std::vector<WrittenFunction> lineage_;  // Its own table is last.
  Scope before_;
  Scope after_;  // The same names, for the model as a step leaves it.
  std::vector<std::string> variables_;
  std::vector<Toml> kinds_;
  std::vector<Clause> invariants_;
  Machine machine_;
};

}  // namespace

Machine read_machine(const WrittenFunction& written, const MachineContext& context) {
  return MachineReader(written, context).read();
}

}  // namespace robust
