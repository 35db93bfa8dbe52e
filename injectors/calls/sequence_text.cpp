#include "injectors/calls/sequence_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "injectors/calls/call_text.h"
#include "injectors/quoting.h"
#include "targets/machines/binding.h"

namespace robust {
namespace {

class SequenceWriter {
 public:
  explicit SequenceWriter(const Machine& machine)
      : machine_(machine), model_(machine), state_(model_.initial()) {}

  SequenceText write(const Sequence& sequence) {
    const Contract start = next(machine_.start);
    for (const Parameter& setting : start.parameters) body_ += fmt::format("  {};\n", make_of(setting));
    body_ += setup_text(start) + "\n";
    for (size_t i = 0; i + 1 < sequence.size(); ++i) add_earlier(machine_.steps[sequence[i]]);
    Contract last = next(machine_.steps[sequence.back()]);
    last.function = machine_.name;
    last.form.clear();
    last.headers = headers_;
    last.libraries = libraries_;
    return {objects(last) + fmt::format("{}", fmt::join(pointers_, "")) + body_, std::move(last),
            std::move(types_)};
  }

 private:
  static const std::string& make_of(const Parameter& parameter) {
    return parameter.type->values[parameter.values[0]].make;
  }

  // Its call goes through a pointer that is declared at the top, once for all steps.
  Contract next(const Step& step) {
    Model::State after = model_.after(state_, step);
    Contract contract = settled(step, state_, after, c_literal);
    state_ = std::move(after);
    for (Parameter& parameter : contract.parameters) {
      // A type of the machine's own has one value, which is an object and is named after it.
      if (std::ranges::count(machine_.own_types, parameter.type, &std::shared_ptr<const Type>::get) == 0)
        continue;
      Type& type = types_.emplace_back(*parameter.type);
      type.values[0].make = type.values[0].name;
      parameter.type = &type;
    }
    headers_.insert(contract.headers.begin(), contract.headers.end());
    for (const Parameter& parameter : contract.parameters)
      headers_.insert(parameter.type->headers.begin(), parameter.type->headers.end());
    for (const std::string& library : contract.libraries) {
      if (std::ranges::count(libraries_, library) == 0) libraries_.push_back(library);
    }
    if (contract.macro) return contract;
    pointers_.insert(CallText(contract, {}, {}).function_pointer());
    contract.call = rename(contract.call, [&](const CName& name) {
      return name.text == contract.function && name.called ? std::optional(contract.function + "_")
                                                           : std::nullopt;
    });
    contract.macro = true;
    return contract;
  }

  // These went as the model says, so they need no checks, unless another system may lawfully refuse them.
  void add_earlier(const Step& step) {
    const Contract contract = next(step);
    const bool may_stray =
        !step.then.empty() &&
        std::ranges::any_of(
            contract.clauses,
            [](const Clause& clause) { return clause.kind == Clause::Kind::may_fail && !clause.when; }) &&
        std::ranges::none_of(
            contract.clauses,
            [](const Clause& clause) { return clause.kind == Clause::Kind::shall_fail && !clause.when; }) &&
        contract.reports.way != Reporting::Way::never;
    body_ += setup_text(contract);
    if (!may_stray && contract.parameters.empty()) {
      body_ += fmt::format("  {};  {}\n", contract.call, c_comment(step.name));
      return;
    }
    std::vector<std::string> variables;
    std::string block;
    for (const Parameter& parameter : contract.parameters) {
      variables.push_back("the_" + parameter.name);
      block += fmt::format("  {} = ({})({});\n", c_declaration(parameter.type->c, variables.back()),
                           parameter.type->c, make_of(parameter));
    }
    CallText text(contract, variables, [](const Term&, const Term&) { return "0"; });
    block += text.call();
    if (may_stray) block += "  const int errno_after = errno;\n" + text.outcome() + "  require(!failed);\n";
    for (size_t line = 0; line < block.size(); line = block.find('\n', line) + 1) block.insert(line, "  ");
    body_ += fmt::format("  {{  {}\n{}  }}\n", c_comment(step.name), block);
  }

  // Those that it mentions. They start as zeros, as in the runner.
  std::string objects(const Contract& last) const {
    std::string source = body_ + setup_text(last) + last.call;
    for (const Parameter& parameter : last.parameters) source += " " + make_of(parameter);
    for (const Clause& clause : last.clauses) source += " " + (clause.that ? to_text(clause.that) : "");
    if (last.reports.failed) source += " " + to_text(last.reports.failed) + " " + to_text(last.reports.error);
    const std::vector<CName> names = c_names(source);
    std::string lines;
    for (const MachineObject& object : machine_.objects) {
      if (std::ranges::count(names, object.name, &CName::text) > 0)
        lines += fmt::format("  static {};\n", c_declaration(object.type, object.name));
    }
    return lines;
  }

  const Machine& machine_;
  Model model_;
  Model::State state_;
  std::set<std::string> headers_;
  std::vector<std::string> libraries_;
  std::set<std::string> pointers_;
  std::string body_;
  std::list<Type> types_;
};

}  // namespace

SequenceText sequence_text(const Machine& machine, const Sequence& sequence) {
  return SequenceWriter(machine).write(sequence);
}

}  // namespace robust
