#include "injectors/wrappers/observing.h"

#include <fmt/core.h>

#include <algorithm>

#include "injectors/quoting.h"
#include "injectors/wrappers/forms.h"
#include "injectors/wrappers/handle_notes.h"
#include "injectors/wrappers/real_outcome.h"
#include "targets/condition_walk.h"
#include "targets/selection.h"
#include "targets/term_building.h"

namespace robust {
namespace {

using Form = Term::Form;
using Kind = Clause::Kind;

// A fact is that of the argument before the call, whenever it is asked for.
Condition with_old_facts(const Condition& condition) {
  return replace_terms(condition, [](const Condition& term) -> Condition {
    if (term->form == Form::fact) return new_term(Form::old, term->sort, "old", {term});
    return term->form == Form::old ? term : nullptr;
  });
}

bool is_about_errors(const Clause& clause) {
  return clause.kind == Kind::shall_fail || clause.kind == Kind::may_fail;
}

std::string blame(const char* party, const std::string& condition, const std::string& clause,
                  const char* more = "") {
  return fmt::format("    if ({}) {{\n      BLAME({}, {});\n{}    }}\n", condition, party, c_literal(clause),
                     more);
}

// observing.toml says what the lists mean.
struct Knowledge {
  std::string built_in_folder;
  std::vector<std::string> assumed;
  std::vector<std::string> general;
};

// The wrapper of one function. `rb_judged` stays true while the call is not known to be undefined.
class Observer {
 public:
  Observer(const Forms& forms, const Interposer& interposer, const Knowledge& knowledge,
           ObserverCounts& counts)
      : forms_(forms),
        interposer_(interposer),
        prototype_(interposer.prototype(forms.front()->function)),
        knowledge_(knowledge),
        counts_(counts) {}

  WrapperBody body() {
    WrapperBody body{opening() + "  if (rb_seen) {\n  rb_enter(&rb_call, &rb_line);\n"};
    for (const Contract* form : forms_) body.before += preconditions(*form);
    if (prototype_.variadic || !prototype_.returns) {
      body.before += "  rb_leave(&rb_line, NULL, NULL);\n  }\n";
      return body;
    }
    std::string judging;
    if (const Contract* general = general_form(forms_)) judging = promises(*general);
    body.before += "  }\n" + memory_ + "  const int errno_before = errno;\n";
    body.after = fmt::format(
        "  if (rb_seen) {{\n  const char *rb_error = NULL;\n{}  rb_leave(&rb_line, {}, rb_error);\n  }}\n",
        judging, prototype_.result == "void" ? "NULL" : "&(struct rb_value)RB_VALUE(result)");
    return body;
  }

 private:
  std::string opening() const {
    std::string values;
    for (size_t i = 1; i <= prototype_.parameters.size(); ++i) values += fmt::format("RB_VALUE(arg{}), ", i);
    return fmt::format(
        "  const struct rb_value rb_arguments[] = {{{}{{0}}}};\n"
        "  const struct rb_call rb_call = {{{}, RB_CALLER, rb_arguments, {}, {}}};\n  struct rb_line "
        "rb_line;\n"
        "  const bool rb_seen = rb_is_application(rb_call.caller);\n  bool rb_judged = rb_seen;\n",
        values, c_literal(forms_.front()->function), prototype_.parameters.size(), prototype_.variadic);
  }

  // The first undefined clause that holds is the application's fault, unless it is a guess or is tolerated.
  std::string preconditions(const Contract& contract) {
    RealCall call(contract, forms_, interposer_);
    if (!is_told_apart(contract, call)) return "";
    std::string checks;
    for (const Clause& clause : contract.clauses) {
      if (clause.kind != Kind::undefined) continue;
      const std::set<size_t> named = parameters_in(clause.when);
      const std::string holds =
          named.empty() || call.applies() == "false" ? "false" : call.certainly(clause.when, true);
      if (!written_
               .insert(call.applies() + call.bindings(holds) + holds + (holds == "false" ? clause.name : ""))
               .second)
        continue;
      std::string is_fault = clause.guess ? "false" : holds;
      for (const Condition& tolerated : clause.tolerated)
        is_fault = c_and(is_fault, call.certainly(tolerated, false));
      for (const size_t number : named) {
        const auto value = call.parameter_value(number);
        if (contract.parameters[number].guessed) is_fault = "false";
        if (value && call.has_lawful_null(number)) is_fault = c_and(*value + " != NULL", is_fault);
      }
      const bool is_assumed = matches_any(knowledge_.assumed, clause.cause);
      ++(is_fault == "false" || is_assumed ? counts_.unchecked : counts_.preconditions);
      if (is_fault != "false")
        checks += blame(is_assumed ? "RB_NOBODY" : "RB_APPLICATION", c_and("rb_judged", is_fault),
                        to_text(clause), "      rb_judged = false;\n");
      if (holds != is_fault)
        checks += fmt::format("    if ({}) rb_judged = false;\n", c_and("rb_judged", holds));
    }
    return where_it_applies(call, checks);
  }

  // Gives the name of a variable that holds what `expression` was before the call.
  std::string remembered(const RealCall& call, const std::string& expression, std::string name = "") {
    if (expression == "true" || expression == "false") return expression;
    if (name.empty()) name = fmt::format("before_{}", ++remembered_);
    memory_ += fmt::format("  const __auto_type {} = ({{\n{}    rb_judged ? ({}) : 0;\n  }});\n", name,
                           call.bindings(expression), expression);
    // A search gives up far into a long string.
    if (expression.starts_with("LENGTH"))
      memory_ += fmt::format("  if ({} >= 1 << 22) rb_judged = false;\n", name);
    return name;
  }

  // That the profile documents no other behaviour for this call.
  std::string is_undocumented(const Contract& contract, RealCall& call, const std::string& broken) {
    std::string text = "true";
    for (const Clause& clause : contract.clauses) {
      const std::vector<std::string>& covered = clause.covers.clauses;
      if (clause.kind == Kind::documented && (covered.empty() || matches_any(covered, broken)))
        text = c_and(text, call.certainly(clause.when, false));
    }
    return text;
  }

  // An error is wrong only if every clause that allows it certainly does not hold. The contract cannot list
  // all that may go wrong around a real call, so it is judged only where the call shall fail, or no clause
  // lets it.
  std::string wrong_error(const Contract& contract, RealCall& call, const std::string& shall_fail) {
    std::string none_holds = "true";
    std::string is_allowed = "false";
    for (const Clause& clause : contract.clauses) {
      if (!is_about_errors(clause)) continue;
      const std::string holds_not = remembered(call, call.certainly(clause.when, false));
      none_holds = c_and(none_holds, holds_not);
      std::string is_named = clause.names.empty() ? "true" : "false";
      for (const std::string& name : clause.names) is_named = c_or(is_named, "error == " + name);
      is_allowed = c_or(is_allowed, c_and(holds_not == "true"    ? "false"
                                          : holds_not == "false" ? "true"
                                                                 : "!" + holds_not,
                                          is_named));
    }
    const bool can_tell = is_allowed != "true" && call.value(contract.reports.error);
    return c_or(none_holds, can_tell ? c_and(shall_fail, "!(" + is_allowed + ")") : "false");
  }

  // After the call, whether it broke this clause.
  std::string breach(const Contract& contract, RealCall& call, const Clause& clause) {
    if (clause.guess || (contract.reports.guessed && clause.kind != Kind::always)) return "false";
    std::string broken = "succeeded";
    if (clause.is_postcondition()) {
      broken = clause.kind == Kind::ensures      ? "succeeded"
               : clause.kind == Kind::on_failure ? "failed"
                                                 : "true";
      if (mentions_outcome(clause.that, "errno")) broken = c_and(broken, "errno_before == 0");
      broken = c_and(broken, call.certainly(with_old_facts(clause.that), false));
    }
    const std::vector<CallText::Old> olds = call.take_olds();
    const std::string holds =
        c_and(call.certainly(clause.when, true), is_undocumented(contract, call, clause.name));
    if (c_and(holds, broken) == "false") return "false";
    const std::vector<CName> used = c_names(broken);
    for (const CallText::Old& old : olds) {
      if (std::ranges::count(used, old.name, &CName::text) > 0) remembered(call, old.expression, old.name);
    }
    const std::string held = remembered(call, holds);
    if (clause.kind == Kind::shall_fail) shall_fail_ = c_or(shall_fail_, held);
    return c_and(held, broken);
  }

  // A contract that passes the function other arguments than its parameters speaks only of its own cases.
  static bool describes_real_calls(const Contract& contract, RealCall& call) {
    for (size_t i = 0; i < contract.parameters.size(); ++i) {
      const Parameter& parameter = contract.parameters[i];
      if (parameter.guessed) return false;
      if (parameter.type->setting == Setting::none && !call.parameter_value(i)) return false;
    }
    return call.applies() != "false" && call.applies().find("READABLE") == std::string::npos;
  }

  std::string promises(const Contract& contract) {
    RealCall call(contract, forms_, interposer_);
    const bool is_general = !contract.place.starts_with(knowledge_.built_in_folder) ||
                            matches_any(knowledge_.general, contract.function);
    const bool is_judged = is_general && describes_real_calls(contract, call);
    if (is_judged && call.applies() != "true")
      memory_ = fmt::format("  if (!({})) rb_judged = false;\n", call.applies());
    std::string checks;
    for (const Clause& clause : contract.clauses) {
      if (!clause.is_postcondition() && clause.kind != Kind::shall_fail) continue;
      const std::string broken = is_judged ? breach(contract, call, clause) : "false";
      ++(broken == "false" ? counts_.unchecked : counts_.promises);
      if (broken != "false") checks += blame("RB_COMPONENT", c_and("rb_judged", broken), to_text(clause));
    }
    if (is_judged && contract.reports.way != Reporting::Way::never && !contract.reports.guessed) {
      const std::string is_usual = remembered(call, is_undocumented(contract, call, ""));
      const std::string wrong = c_and(is_usual, wrong_error(contract, call, shall_fail_));
      if (wrong != "false")
        checks += blame("RB_COMPONENT", c_and("rb_judged && failed", wrong), "no clause allows its error");
    }
    return where_it_applies(call, outcome_text(contract, call) +
                                      "    if (failed) rb_error = error_name ? error_name : \"failed\";\n" +
                                      checks);
  }

  const Forms& forms_;
  const Interposer& interposer_;
  const Prototype& prototype_;
  const Knowledge& knowledge_;
  ObserverCounts& counts_;
  std::set<std::string> written_;
  std::string memory_;  // Declarations of what is remembered.
  size_t remembered_ = 0;
  std::string shall_fail_ = "false";
};

// A destructor may only drop a reference, and a false charge is worse than none.
void follow_handles(const std::map<std::string, Forms>& functions, const Interposer& interposer,
                    WrapperLibrary& library) {
  for (const auto& [function, forms] : functions) {
    const Contract* general = general_form(forms);
    const WrapperBody notes =
        general != nullptr ? handle_notes(*general, forms, interposer, true) : WrapperBody{};
    library.bodies[function].before += notes.before;
    library.bodies[function].after.insert(0, notes.after);
  }
  library.bodies["free"].before += "  rb_note_freed(arg1);\n";
}

}  // namespace

ObserverCounts build_observer(std::span<const Contract> contracts, const Support& support,
                              const Toolchain& toolchain, const std::filesystem::path& data,
                              const std::string& title, const std::filesystem::path& output) {
  const Interposer interposer(contracts, support, toolchain, data, {"free"});
  ObserverCounts observed;
  for (const Contract& contract : contracts) {
    if (std::string why = interposer.why_unwrappable(contract.function); !why.empty())
      observed.left_out[contract.function] = std::move(why);
  }
  const Toml file = Toml::read(data / "injectors/wrappers/observing.toml");
  const Knowledge knowledge{data / "targets/", file.texts("assumed"), file.texts("general")};
  WrapperLibrary library{title,
                         runtime_files(data / "injectors/wrappers/c",
                                       {"pages", "formats", "handles", "log", "component", "observer"})};
  library.optimised = false;
  const std::map<std::string, Forms> functions = wrappable_forms(contracts, interposer);
  for (const auto& [function, forms] : functions)
    library.bodies[function] = Observer(forms, interposer, knowledge, observed).body();
  if (library.bodies.empty()) throw std::runtime_error(nothing_to_wrap(contracts, interposer));
  if (asks_of_handles(library)) follow_handles(functions, interposer, library);
  const Interposer::LeftOut broken = interposer.build(library, output);
  for (const auto& [function, why] : broken)
    observed.left_out[function] = "its wrapper does not compile: " + why;
  observed.functions = functions.size() - broken.size();
  return observed;
}

}  // namespace robust
