#include "injectors/wrappers/real_outcome.h"

#include <fmt/core.h>

#include <algorithm>

namespace robust {
namespace {

std::string name_text(const Reporting& reports) {
  // A guess that a function fails with -1 or a null pointer does not say that it sets errno.
  if (reports.codes.empty()) return reports.guessed ? "NULL" : "rb_errno_name(error)";
  std::string text;
  for (const std::string& code : reports.codes) text += fmt::format("error == ({0}) ? \"{0}\" : ", code);
  return text + "NULL";
}

}  // namespace

std::map<std::string, Forms> wrappable_forms(std::span<const Contract> contracts,
                                             const Interposer& interposer) {
  std::map<std::string, Forms> forms;
  for (const Contract& contract : contracts) {
    if (interposer.why_unwrappable(contract.function).empty()) forms[contract.function].push_back(&contract);
  }
  std::map<std::string, std::string> owners;
  for (const auto& [function, all] : forms) {
    const std::string& symbol = interposer.prototype(function).symbol;
    if (!owners.contains(symbol) || !all.front()->macro) owners[symbol] = function;
  }
  std::erase_if(forms, [&](const auto& entry) {
    return owners[interposer.prototype(entry.first).symbol] != entry.first;
  });
  return forms;
}

std::string nothing_to_wrap(std::span<const Contract> contracts, const Interposer& interposer) {
  if (contracts.empty()) return "the suite has no function";
  const std::string& first = contracts.front().function;
  return fmt::format("no function can be wrapped ({}: {})", first, interposer.why_unwrappable(first));
}

const Contract* general_form(const Forms& forms) {
  const auto found = std::ranges::find_if(forms, [](const Contract* form) { return form->form.empty(); });
  return found == forms.end() ? nullptr : *found;
}

bool is_told_apart(const Contract& contract, const RealCall& call) {
  return call.applies() != "false" && (contract.form.empty() || call.applies() != "true");
}

std::string where_it_applies(const RealCall& call, const std::string& statements) {
  if (statements.empty() || call.applies() == "false") return "";
  return fmt::format("  {}{{\n{}{}  }}\n", call.applies() == "true" ? "" : "if (" + call.applies() + ") ",
                     call.bindings(statements), statements);
}

bool mentions_errno(const Condition& condition) {
  return condition && any_term(condition, [](const Term& term) {
           return term.form == Term::Form::outcome && term.text == "errno";
         });
}

std::string outcome_text(const Contract& contract, RealCall& call) {
  const Reporting& reports = contract.reports;
  std::string failed = "false";
  std::string succeeded = "true";
  if (reports.way == Reporting::Way::minus_one) {
    failed = fmt::format("result == ({})-1", contract.result_type);
    succeeded = "!failed";
  } else if (reports.way == Reporting::Way::condition) {
    const std::string is_clear = mentions_errno(reports.failed) ? "!errno_is_stale" : "true";
    failed = c_and(is_clear, call.certainly(reports.failed, true));
    succeeded = c_and(is_clear, call.certainly(reports.failed, false));
  }
  const auto error = reports.way == Reporting::Way::never ? std::nullopt : call.value(reports.error);
  return fmt::format(
      "    const bool errno_is_stale = errno_after == errno_before && errno_before != 0;\n"
      "    const bool failed = {};\n    const bool succeeded = {};\n    const long error = failed ? {} : 0;\n"
      "    const char *const error_name = {};\n",
      failed, succeeded, error ? "(" + *error + ")" : "0",
      error ? "!failed ? NULL : " + name_text(reports) : "NULL");
}

}  // namespace robust
