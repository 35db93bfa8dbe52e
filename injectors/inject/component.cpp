#include "injectors/inject/component.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "injectors/inject/c/fault_point.h"
#include "injectors/quoting.h"
#include "injectors/wrappers/failure.h"
#include "injectors/wrappers/forms.h"
#include "injectors/wrappers/real_outcome.h"
#include "sandbox/system_root.h"
#include "targets/condition_walk.h"
#include "targets/selection.h"
#include "targets/suite.h"
#include "targets/term_building.h"

namespace robust::inject {
namespace {

namespace fs = std::filesystem;
using Kind = Clause::Kind;
using Names = std::vector<std::string>;

// The condition as it is once the process has run out of all that `shortages` name.
Condition in_shortage(const Condition& condition, const Names& shortages) {
  return replace_terms(condition, [&](const Condition& term) -> Condition {
    const bool is_of_setting =
        term->form == Term::Form::fact && term->operands[0]->type->setting != Setting::none;
    if (!is_of_setting || std::ranges::count(shortages, term->text) == 0) return nullptr;
    return new_term(Term::Form::literal, Sort::truth, "true");
  });
}

// A real failure would leave more behind than a result and errno, which is all that a wrapper gives.
bool failure_has_effects(const Contract& contract) {
  const bool is_plain = result_is_the_error(contract) ||
                        (contract.reports.codes.empty() && mentions_outcome(contract.reports.error, "errno"));
  return !is_plain || contract.lifetime.destroys ||
         (clauses_of(contract, Kind::on_failure) | clauses_of(contract, Kind::always)) != 0;
}

// The wrapper of one function, and the errors that it can return.
class Perturber {
 public:
  Perturber(const Forms& forms, const Interposer& interposer, const Toml& knowledge, bool is_standard)
      : forms_(forms),
        interposer_(interposer),
        knowledge_(knowledge),
        is_standard_(is_standard),
        shape_{forms.front()->function, true, {Operation::call}} {
    const Prototype& prototype = interposer.prototype(shape_.name);
    shape_.tells_of_return = prototype.returns && !prototype.variadic;
    for (const Contract* form : forms) add_errors(*form);
  }

  const CallShape& shape() const { return shape_; }

  WrapperBody body(size_t number) const {
    WrapperBody body{fmt::format(
        "  int rb_answer = 0;\n  if (rb_is_application(RB_CALLER)) {{\n  unsigned long rb_possible = 0;\n{}"
        "  rb_answer = robust_enter({}, {}, RB_CALLER, rb_possible);\n{}  }}\n  const int errno_before = "
        "errno;\n",
        possibilities_, number, c_literal(shape_.name), failures_)};
    if (!shape_.tells_of_return) return body;
    body.after = fmt::format(
        "  if (rb_answer == ROBUST_WATCH) {{\n  long rb_ending = ROBUST_RETURNED;\n  const char *rb_error = "
        "NULL;\n"
        "{}  robust_leave(rb_ending, rb_error, {});\n  }}\n",
        ending_text(), has_number() ? "(long)result" : "0");
    return body;
  }

 private:
  bool has_number() const { return sort_of(forms_.front()->result_type) == Sort::number; }

  // What is only guessed to mean success is given as it is.
  std::string ending_text() const {
    std::string plain = has_number() ? "  rb_ending = ROBUST_GAVE_NUMBER;\n" : "";
    const Contract* general = general_form(forms_);
    if (general == nullptr || general->reports.way == Reporting::Way::never) return plain;
    RealCall call(*general, forms_, interposer_);
    return plain +
           where_it_applies(
               call,
               outcome_text(*general, call) +
                   "    rb_error = error_name;\n    if (failed) rb_ending = ROBUST_FAILED;\n" +
                   (general->reports.guessed ? "" : "    if (succeeded) rb_ending = ROBUST_SUCCEEDED;\n"));
  }

  std::string any_error(const Contract& contract) const {
    for (const std::string& glob : knowledge_.texts("codes")) {
      for (const std::string& code : contract.reports.codes) {
        if (matches_any({glob}, code)) return code;
      }
    }
    return knowledge_.text("errno");
  }

  // Those that the clause lets the function give whatever it makes of its arguments. What shall fail for its
  // arguments fails by itself.
  Names errors_of(const Contract& contract, const Clause& clause, bool is_shortage) const {
    if (is_shortage) return {clause.names.empty() ? any_error(contract) : clause.names.front()};
    const bool is_for_odd_values =
        !contract.form.empty() && std::ranges::any_of(contract.parameters, &Parameter::narrowed);
    if (clause.kind != Kind::may_fail || is_for_odd_values || is_standard_) return {};
    const bool always_holds = !clause.when || clause.when->text == "true";
    return clause.names.empty() && always_holds ? Names{any_error(contract)} : clause.names;
  }

  void add_errors(const Contract& contract) {
    RealCall call(contract, forms_, interposer_);
    if (contract.reports.way == Reporting::Way::never) return;
    shape_.reports_failure = true;
    const bool applies = is_told_apart(contract, call);
    // Such a form may only add a setting to the general one.
    const bool may_apply =
        call.applies() == "true" && general_form(forms_) != nullptr && shape_.tells_of_return;
    if (!applies && !may_apply) return;
    std::string tests;
    for (const Clause& clause : contract.clauses) {
      if (clause.kind != Kind::may_fail && clause.kind != Kind::shall_fail) continue;
      const Condition when = in_shortage(clause.when, knowledge_.texts("shortages"));
      const std::string holds = call.certainly(when, true);
      if (holds == "false") continue;
      const bool is_shortage = when && to_text(when) != to_text(clause.when);
      if (!applies && !is_shortage) continue;
      for (const std::string& name : errors_of(contract, clause, is_shortage)) {
        const bool guess = clause.guess || contract.reports.guessed || failure_has_effects(contract) ||
                           (is_standard_ && clause.kind == Kind::may_fail);
        if (const auto number = number_of(contract, name, guess))
          tests += fmt::format("    if ({}) rb_possible |= 1UL << {};\n", holds, *number);
      }
    }
    possibilities_ += where_it_applies(call, tests);
  }

  std::optional<size_t> number_of(const Contract& contract, const std::string& name, bool guess) {
    const auto known = std::ranges::find(shape_.errors, name, &Fault::name);
    if (known != shape_.errors.end()) {
      known->guess |= guess;
      return known - shape_.errors.begin();
    }
    const std::optional<std::string> failure = failure_text(contract, name);
    if (!failure || shape_.errors.size() == CallShape::most_errors) return std::nullopt;
    failures_ += fmt::format("    if (rb_answer == ROBUST_OWN_ERROR + {}) {{\n      {}\n    }}\n",
                             shape_.errors.size(), *failure);
    // Whether the function sets errno at all is part of a guess.
    const int error = contract.reports.codes.empty() && !contract.reports.guessed ? errno_named(name) : 0;
    shape_.errors.push_back(
        {.name = name, .family = "suite", .operation = Operation::call, .error = error, .guess = guess});
    return shape_.errors.size() - 1;
  }

  const Forms& forms_;
  const Interposer& interposer_;
  const Toml& knowledge_;
  bool is_standard_;  // What it says may fail need not be able to in this system.
  CallShape shape_;
  std::string possibilities_;
  std::string failures_;
};

}  // namespace

Component::Component(const std::string& name, const Names& only, const fs::path& data) {
  Suite suite(name, "linux", data);
  std::vector<Contract> contracts = suite.contracts(only);
  const bool is_standard = std::ranges::count(Suite::built_in(), name) > 0;
  if (is_standard) {
    // Its contracts are complete, and a program calls functions such as strlen all the time.
    std::erase_if(contracts, [](const Contract& each) { return each.reports.way == Reporting::Way::never; });
    if (contracts.empty()) throw std::runtime_error("none of these functions can fail");
  } else {
    files_ = suite.files();
    std::erase_if(files_, [&](const fs::path& file) {
      return is_below(file, data / "targets") || is_below(file, data / "typevalues");
    });
  }
  const Interposer interposer(contracts, suite.support(), {.cflags = suite.cflags()}, data);
  const Toml knowledge = Toml::read(data / "targets/faults/components.toml");
  WrapperLibrary library{"For robust inject.", runtime_files(data / "injectors/wrappers/c",
                                                             {"pages", "formats", "handles", "component"})};
  library.optimised = false;
  library.runtime.push_back(data / "injectors/inject/c/component_call.h");
  for (const auto& [function, forms] : wrappable_forms(contracts, interposer)) {
    if (functions_.size() == ROBUST_MOST_FUNCTIONS)
      throw std::runtime_error(
          fmt::format("at most {} functions can be wrapped: choose some with --only", functions_.size()));
    const Perturber perturber(forms, interposer, knowledge, is_standard);
    library.bodies[function] = perturber.body(functions_.size());
    functions_.push_back(perturber.shape());
  }
  if (functions_.empty()) throw std::runtime_error(nothing_to_wrap(contracts, interposer));
  for (const auto& [function, why] : interposer.build(library, wrapper()))
    spdlog::warn("{} is left out, as its wrapper does not compile: {}", function, why);
  // Those that the suite names come first, before the C library's own.
  libraries_ = interposer.libraries();
  const size_t named = contracts.front().libraries.size();
  if (is_standard) {
    std::erase_if(libraries_,
                  [](const fs::path& file) { return !file.filename().native().starts_with("libc.so"); });
  } else if (named > 0 && named < libraries_.size()) {
    libraries_.resize(named);
  }
}

}  // namespace robust::inject
