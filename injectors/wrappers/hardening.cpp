#include "injectors/wrappers/hardening.h"

#include <fmt/core.h>

#include <algorithm>

#include "injectors/quoting.h"
#include "injectors/wrappers/failure.h"
#include "injectors/wrappers/forms.h"
#include "injectors/wrappers/handle_notes.h"
#include "targets/condition_walk.h"
#include "targets/selection.h"

namespace robust {
namespace {

using Form = Term::Form;
using Kind = Clause::Kind;

constexpr const char* null_works = "a null pointer works there in other cases";

std::vector<std::string> watched_in(const Toml& knowledge) {
  std::vector<std::string> keys;
  for (const char* table : {"watched", "watched_for_handles"}) {
    for (const Toml& item : knowledge.items(table)) keys.push_back(item.key());
  }
  return keys;
}

// `to`, where the contract ensures `result == to` or `result == to + n`. Compilers count on that of memcpy.
Condition returned_parameter(const Contract& contract) {
  for (const Clause& clause : contract.clauses) {
    if (clause.kind != Kind::ensures || clause.when || clause.guess || clause.that->text != "==") continue;
    if (clause.that->operands[0]->text != "result") continue;
    Condition start = clause.that->operands[1];
    while (start->form == Form::binary && start->text == "+") start = start->operands[0];
    if (start->form == Form::parameter) return start;
  }
  return nullptr;
}

}  // namespace

Hardening::Hardening(std::span<const Contract> contracts, const Support& support, const Toolchain& toolchain,
                     const std::filesystem::path& data, bool keep_going)
    : runtime_(data / "injectors/wrappers/c"),
      knowledge_(Toml::read(data / "injectors/wrappers/hardening.toml")),
      interposer_(contracts, support, toolchain, data, watched_in(knowledge_)),
      keep_going_(keep_going) {
  for (const Contract& contract : contracts) forms_[contract.function].push_back(&contract);
}

bool Hardening::is_presumed(const Clause& clause) const {
  return matches_any(knowledge_.texts("presumed"), clause.cause);
}

std::string Hardening::usual_error(const Contract& contract, const std::string& condition) const {
  const std::vector<std::string>& codes = contract.reports.codes;
  for (const std::string& glob : knowledge_.at("codes").texts("preferred")) {
    const auto fits =
        std::ranges::find_if(codes, [&](const std::string& code) { return matches_any({glob}, code); });
    if (fits != codes.end()) return *fits;
  }
  if (!codes.empty()) return codes.front();
  const bool is_about_memory = std::ranges::any_of(c_names(condition), [](const CName& name) {
    return matches_any({"*ABLE", "TERMINATED", "RUNS_OUT", "*_FAULTS"}, std::string(name.text));
  });
  // The standard gives EFAULT to none of the functions that return their error, or that only set errno.
  return is_about_memory && reports_by_result(contract) && !result_is_the_error(contract) ? "EFAULT"
                                                                                          : "EINVAL";
}

std::string Hardening::refusal(const Contract& contract, const std::string& error,
                               const RunEvidence& evidence, RealCall& call) const {
  const std::optional<std::string> failure = failure_text(contract, error);
  if (failure && (keep_going_ || !contract.reports.guessed || evidence.has_failed)) return *failure;
  if (!keep_going_) return "";
  if (const Condition returned = returned_parameter(contract)) {
    if (const std::optional<std::string> value = call.value(returned)) return return_text(contract, *value);
  }
  for (const Toml& neutral : knowledge_.items("neutral")) {
    if (matches_any({neutral.key()}, contract.function)) return return_text(contract, neutral.text());
  }
  return return_text(contract, "0");
}

Hardening::Check Hardening::check(const Contract& contract, size_t number, const RunEvidence& evidence,
                                  RealCall& call) const {
  const Clause& clause = contract.clauses[number];
  const ClauseEvidence& seen = evidence.clauses.at(number);
  if (!interposer_.prototype(contract.function).returns) return {.obstacle = "it must not return"};
  if (clause.guess) return {.obstacle = "the clause is a guess"};
  const std::set<size_t> named = parameters_in(clause.when);
  call.doubt_lengths(is_presumed(clause) && !seen.is_about_a_pair);
  std::string condition =
      call.applies() == "false" || named.empty() ? "false" : call.certainly(clause.when, true);
  if (condition == "false")
    return {.obstacle = "a wrapper cannot tell from the arguments that the clause holds"};
  for (const Condition& tolerated : clause.tolerated)
    condition = c_and(condition, call.certainly(tolerated, false));
  if (condition == "false") return {.obstacle = "programs rely on such calls"};
  if (!seen.is_to_blame) return {.obstacle = "every case that failed had another bad argument too"};
  const auto is_null = [](const Term& term) { return term.form == Form::constant && term.text == "NULL"; };
  if (is_presumed(clause) && seen.has_worked && any_term(clause.when, is_null))
    return {.obstacle = null_works};
  for (const size_t parameter : named) {
    const bool may_be_null = call.has_lawful_null(parameter) || evidence.harmless_nulls.contains(parameter) ||
                             (is_presumed(clause) && seen.working_nulls.contains(parameter));
    if (!may_be_null) continue;
    const std::optional<std::string> value = call.parameter_value(parameter);
    if (!value || condition.starts_with(*value + " != NULL && ")) continue;
    if (condition.starts_with(*value + " == NULL") && condition.find("||") == std::string::npos)
      return {.obstacle = null_works};
    condition = c_and(*value + " != NULL", condition);
  }
  // A form may leave out how the function fails, which another then tells.
  const std::vector<const Contract*>& forms = forms_.at(contract.function);
  const auto tells = [](const Contract* form) { return form->reports.way != Reporting::Way::never; };
  const Contract& reporter = tells(&contract) || std::ranges::none_of(forms, tells)
                                 ? contract
                                 : **std::ranges::find_if(forms, tells);
  std::string error = usual_error(reporter, condition);
  if (clause.kind == Kind::shall_fail) {
    // Where several errors are right, the wrapper must not pick another than the library did.
    if (!clause.names.empty()) error = clause.names.front();
    if (seen.passing_outcomes.size() == 1 &&
        std::ranges::count(clause.names, *seen.passing_outcomes.begin()) > 0)
      error = *seen.passing_outcomes.begin();
    if (seen.passing_outcomes.size() > seen.passing_outcomes.count(error))
      return {.obstacle = "a check would change the error of calls that fail rightly"};
  }
  std::string statements = refusal(
      &reporter == &contract || failure_text(reporter, error) ? reporter : contract, error, evidence, call);
  if (statements.empty()) return {.obstacle = std::string(cannot_report)};
  return {condition, std::move(statements)};
}

void Hardening::guard(const std::string& function, std::span<const Batch> batches) {
  if (!interposer_.why_unwrappable(function).empty()) return;
  const std::vector<const Contract*>& forms = forms_.at(function);
  std::set<std::string> written;
  std::string body;
  for (const Contract* contract : forms) {
    const RunEvidence evidence = weigh(*contract, batches);
    RealCall call(*contract, forms, interposer_);
    std::string checks;
    for (const auto& [number, seen] : evidence.clauses) {
      const Check made = check(*contract, number, evidence, call);
      for (const std::string& id : seen.findings) {
        if (made.obstacle.empty()) guarded_[id] = function;
        if (!made.obstacle.empty()) obstacles_.try_emplace(id, made.obstacle);
      }
      const std::string meaning = call.bindings(made.condition) + made.condition;
      if (!made.obstacle.empty() || written.contains(meaning + "true")) continue;
      if (!written.insert(meaning + call.applies()).second) continue;
      const Clause& clause = contract->clauses[number];
      checks += fmt::format("    {}\n    if ({}) {{\n      {}\n    }}\n", c_comment(to_text(clause)),
                            c_and(made.condition, fmt::format("REFUSES({})", c_literal(clause.name))),
                            made.refusal);
    }
    body += where_it_applies(call, checks);
  }
  if (!body.empty()) library_.bodies[function].before = body;
}

void Hardening::follow_handles(const Contract& contract) {
  if (!interposer_.why_unwrappable(contract.function).empty()) return;
  const bool needs_proof =
      std::ranges::any_of(contract.clauses, [&](const Clause& each) { return is_presumed(each); });
  const WrapperBody notes = handle_notes(contract, forms_.at(contract.function), interposer_, needs_proof);
  if (notes.after.empty()) return;
  WrapperBody& body = library_.bodies[contract.function];
  if (!body.after.empty()) return;
  body = {body.before + notes.before, notes.after, body.before.empty()};
  needs_proof_of_freeing_ |= needs_proof && destroys_handle(contract);
}

void Hardening::watch(std::string_view table) {
  for (const Toml& watched : knowledge_.items(table)) {
    if (!interposer_.why_unwrappable(watched.key()).empty()) continue;
    WrapperBody& body = library_.bodies[watched.key()];
    body.only_watches = body.before.empty();
    body.before += fmt::format("  {}\n", watched.text());
  }
}

void Hardening::build(const std::string& title, const std::filesystem::path& output) {
  library_.title = title;
  std::vector<std::string> parts{"pages", "formats", "log", "refusal"};
  if (asks_of_handles(library_)) {
    parts.emplace_back("handles");
    for (const auto& [function, forms] : forms_) {
      for (const Contract* contract : forms) follow_handles(*contract);
    }
    if (needs_proof_of_freeing_) watch("watched_for_handles");
  }
  watch("watched");
  library_.runtime = runtime_files(runtime_, parts);
  const Interposer::LeftOut left_out = interposer_.build(library_, output);
  std::erase_if(guarded_, [&](const auto& entry) {
    const auto why = left_out.find(entry.second);
    if (why != left_out.end()) obstacles_[entry.first] = "its wrapper does not compile: " + why->second;
    return why != left_out.end();
  });
}

std::string Hardening::why_unguarded(const Finding& finding) const {
  if (guarded_.contains(finding.id)) return "";
  if (std::string why = interposer_.why_unwrappable(finding.target); !why.empty()) return why;
  const auto found = obstacles_.find(finding.id);
  return found != obstacles_.end() ? found->second : "no clause rules the call out";
}

}  // namespace robust
