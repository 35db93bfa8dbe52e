#include "injectors/calls/reproducer_case.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "injectors/calls/call_text.h"
#include "injectors/quoting.h"
#include "typevalues/made_value.h"

namespace robust {
namespace {

using Kind = Clause::Kind;

std::string make_of(const Type& type, const Choice& choice) {
  if (choice.index != RANDOM_VALUE) return type.values[choice.index].make;
  const std::int64_t integer = integer_in(choice.data);
  std::string number = integer == INT64_MIN ? "INT64_MIN" : fmt::format("INT64_C({})", integer);
  if (is_made_of(type, RandomValues::Stream::real)) number = fmt::format("{:a}", real_in(choice.data));
  return random_make(type, c_literal(choice.data), std::to_string(choice.data.size()), "(" + number + ")");
}

// A parameter keeps its name unless that would hide something.
std::vector<std::string> variables(const FailedCase& failed, const Support& support) {
  const Contract& contract = failed.judge.contract();
  std::set<std::string, std::less<>> taken{contract.function, "account", "calling", "returned", "demand",
                                           "result",          "failed",  "error",   "stdin",    "stdout",
                                           "stderr",          "complex", "unix",    "linux"};
  for (size_t i = 0; i < contract.parameters.size(); ++i) {
    const std::string text =
        make_of(*contract.parameters[i].type, *failed.values[i]) + " " + contract.parameters[i].type->c;
    for (const CName& name : c_names(text)) taken.emplace(name.text);
  }
  taken.insert(contract.callees.begin(), contract.callees.end());
  std::vector<std::string> names;
  for (const Parameter& parameter : contract.parameters) {
    const bool hides = taken.contains(parameter.name) || support.find(parameter.name) != nullptr;
    names.push_back(hides ? "the_" + parameter.name : parameter.name);
  }
  return names;
}

std::string literal_of(const Real& real) {
  const char* sign = real.negative ? "-" : "";
  if (real.kind == Real::Kind::infinite) return fmt::format("{}__builtin_infl()", sign);
  return real.high == 0 ? fmt::format("{}{:#x}p{}L", sign, real.low, real.exponent)
                        : fmt::format("{}{:#x}{:016x}p{}L", sign, real.high, real.low, real.exponent);
}

class CaseWriter {
 public:
  CaseWriter(const FailedCase& failed, const Support& support)
      : failed_(failed),
        contract_(failed.judge.contract()),
        text_(contract_, variables(failed, support), [&failed](const Term& parameter, const Term& fact) {
          const std::int64_t value = failed.values[parameter.number]->facts[fact.number];
          const std::string literal = fact.sort == Sort::truth ? (value != 0 ? "true" : "false")
                                      : value < 0              ? fmt::format("({}L)", value)
                                                               : fmt::format("{}L", value);
          return fmt::format("{} /* {}.{} */", literal, parameter.text, fact.text);
        }) {}

  std::string function() {
    const std::string demands = this->demands();
    const std::string outcome = mentions_outcome(demands) ? text_.outcome() : "";
    std::string body = "static void test_case(void) {\n" + failed_.prelude + setup_text(contract_);
    for (const size_t i : parameters_with(contract_, {Setting::first})) body += value(i);
    for (const size_t i : parameters_with(contract_, {Setting::none, Setting::in_order})) body += value(i);
    body += allowances();
    for (const CallText::Old& old : text_.take_olds())
      body += fmt::format("  __auto_type {} = {};\n", old.name, old.expression);
    body += before_ + text_.function_pointer();
    std::string undo;
    for (const size_t i : parameters_with(contract_, {Setting::last})) {
      body += value(i);
      if (const std::string& own = contract_.parameters[i].type->undo; !own.empty())
        undo.insert(0, fmt::format("  {};\n", own));
    }
    const bool needs_errno = (outcome + demands).find("errno_after") != std::string::npos;
    return fmt::format("{}\n  calling();\n{}  {}returned();\n{}{}{}}}\n", body, call(),
                       needs_errno ? "const int errno_after = " : "", undo, outcome, demands);
  }

 private:
  static bool mentions_outcome(const std::string& text) {
    const std::vector<CName> names = c_names(text);
    return std::ranges::any_of(
        names, [](const CName& name) { return name.text == "failed" || name.text == "error"; });
  }

  static std::string demand(const std::string& holds, const std::string& what) {
    return fmt::format("  demand({}, {});\n", holds, c_literal(what));
  }

  std::string value(size_t parameter) const {
    const Type& type = *contract_.parameters[parameter].type;
    const std::string make = make_of(type, *failed_.values[parameter]);
    const std::string cast = sort_of(type.c) == Sort::number ? make : fmt::format("({})({})", type.c, make);
    return fmt::format("  {} = {};\n", c_declaration(type.c, text_.variable(parameter)), cast);
  }

  std::string call() {
    if (!is_property(contract_.function)) return text_.call();
    return text_.steps([](const Clause* claim) {
      return claim == nullptr
                 ? "return;"
                 : fmt::format("returned(); demand(false, {});", c_literal("it breaks " + claim->name));
    });
  }

  // What is no fault, though the call does not return.
  std::string allowances() {
    const CallJudge& judge = failed_.judge;
    std::string lines = judge.may_wait(failed_.seen) ? "  may_wait();\n" : "";
    if (const ClauseSet raises = judge.holding(failed_.seen, Kind::may_raise); raises != 0) {
      const std::vector<std::string> signals = judge.names_in(raises);
      if (signals.empty()) lines += "  may_die_of(0);  // Any signal.\n";
      for (const std::string& signal : signals) lines += fmt::format("  may_die_of({});\n", signal);
    }
    if (const ClauseSet ends = judge.holding(failed_.seen, Kind::ends);
        ends != 0 && failed_.verdict.expected != Expected::fail) {
      const Clause& end = contract_.clauses[first_clause(ends)];
      lines += fmt::format("  {}({});\n", end.by_signal ? "may_die_of" : "may_exit_with", text_(end.that));
    }
    return lines;
  }

  std::string outcome_demand() const {
    const CallJudge& judge = failed_.judge;
    const ClauseSet shall = judge.holding(failed_.seen, Kind::shall_fail);
    const ClauseSet errors = shall | judge.holding(failed_.seen, Kind::may_fail);
    const std::vector<std::string> names = judge.names_in(errors);
    const std::string with = names.empty() ? "" : fmt::format(" with {}", fmt::join(names, " or "));
    const std::string lawful =
        errors == 0     ? "false"
        : names.empty() ? "failed"
                        : fmt::format("failed && (error == {})", fmt::join(names, " || error == "));
    if (shall != 0) return demand(lawful, "it shall fail" + with);
    if (failed_.verdict.breach == Breach::returned) return demand(lawful, "it shall not return");
    return errors == 0 ? demand("!failed", "it shall succeed")
                       : demand("!failed || (" + lawful + ")", "it shall succeed, or fail" + with);
  }

  std::string overrun_demand() {
    const size_t parameter = failed_.seen.parameter;
    const std::string size = failed_.verdict.expected == Expected::undefined
                                 ? ""
                                 : writable_size(text_, contract_.parameters[parameter]);
    before_ = fmt::format(
        "  const size_t allowed = {};\n  const uint64_t around = surroundings((void *){}, allowed);\n",
        size.empty() ? "SIZE_MAX" : size, text_.variable(parameter));
    return demand(fmt::format("surroundings((void *){}, allowed) == around", text_.variable(parameter)),
                  "it wrote where it may not");
  }

  // The reference is not at hand here, so this looks for the same wrong result.
  std::string accuracy_demand() {
    const Clause::Reference& reference = failed_.verdict.clause->reference;
    std::vector<std::string> differences;
    for (size_t i = 0; i < reference.gives.size(); ++i) {
      const Real& wrong = failed_.seen.reals[reference.of.size() + i];
      const std::string given = fmt::format("(long double)({})", text_(reference.gives[i]));
      differences.push_back(wrong.kind == Real::Kind::nan
                                ? fmt::format("!__builtin_isnan({})", given)
                                : fmt::format("{0} != {1} || {2}__builtin_signbit({0})", given,
                                              literal_of(wrong), wrong.negative ? "!" : ""));
    }
    return demand(fmt::format("{}", fmt::join(differences, " || ")),
                  "the result is not that of " + reference.name);
  }

  std::string demands() {
    const Clause* clause = failed_.verdict.clause;
    switch (failed_.verdict.breach) {
      case Breach::succeeded:
      case Breach::wrong_error:
      case Breach::failed:
      case Breach::returned: return outcome_demand();
      case Breach::overran: return overrun_demand();
      case Breach::zero_sign:
      case Breach::inaccurate: return accuracy_demand();
      case Breach::changed_errno: return demand("failed || errno_after == 0", "it shall leave errno alone");
      case Breach::postcondition: {
        if (text_.is_among_steps(*clause)) return "";
        const bool always = clause->kind == Kind::always || contract_.reports.way == Reporting::Way::never;
        const char* exempt = always ? "" : clause->kind == Kind::ensures ? "failed || " : "!failed || ";
        return demand(fmt::format("{}({})", exempt, text_(clause->that)), "it breaks " + clause->name);
      }
      default: return "";
    }
  }

  const FailedCase& failed_;
  const Contract& contract_;
  CallText text_;
  std::string before_;
};

}  // namespace

std::string reproducer_case(const FailedCase& failed, const Support& support) {
  return CaseWriter(failed, support).function();
}

}  // namespace robust
