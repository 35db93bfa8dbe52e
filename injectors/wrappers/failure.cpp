#include "injectors/wrappers/failure.h"

#include <fmt/core.h>

#include "targets/condition_walk.h"

namespace robust {
namespace {

using Form = Term::Form;

bool is_constant(const Condition& condition) {
  return !any_term(condition, [](const Term& term) {
    return term.form == Form::parameter || term.form == Form::outcome || term.form == Form::call;
  });
}

// A result for which `failed` holds. `coded` is the result that carries the error, if one does.
std::optional<std::string> failing_result(const Condition& failed, const std::optional<std::string>& coded) {
  if (failed->form != Form::binary) return std::nullopt;
  const std::string& mark = failed->text;
  const Term& left = *failed->operands[0];
  const Condition& right = failed->operands[1];
  if (mark == "&&" || mark == "||") {
    const std::optional<std::string> first = failing_result(failed->operands[0], coded);
    return first ? first : failing_result(right, coded);
  }
  if (left.form != Form::outcome || left.text != "result") return std::nullopt;
  if (!is_constant(right)) return mark == "<" ? std::optional<std::string>("0") : std::nullopt;
  std::string bound = to_text(right);
  if (mark == "==") return bound;
  if (coded) return coded;
  if (mark == "<=" || mark == ">=") return bound;
  if (mark == ">") return bound + " + 1";
  return bound == "0" ? "-1" : bound + " - 1";
}

}  // namespace

bool reports_by_result(const Contract& contract) {
  return contract.reports.way == Reporting::Way::minus_one ||
         mentions_outcome(contract.reports.failed, "result");
}

bool result_is_the_error(const Contract& contract) {
  return mentions_outcome(contract.reports.error, "result");
}

std::string return_text(const Contract& contract, const std::string& result) {
  if (contract.result_type == "void") return "return;";
  const bool is_plain = c_tokens(result).size() <= 2;
  if (result == "0" && sort_of(contract.result_type) != Sort::unknown) return "return 0;";
  if (result == "0") return fmt::format("return (__typeof__({})){{0}};", contract.result_type);
  return fmt::format(fmt::runtime(is_plain ? "return ({}){};" : "return ({})({});"), contract.result_type,
                     result);
}

std::optional<std::string> failure_text(const Contract& contract, const std::string& error) {
  const Reporting& reports = contract.reports;
  if (reports.way == Reporting::Way::never) return std::nullopt;
  std::optional<std::string> coded;
  if (result_is_the_error(contract)) coded = reports.error->form == Form::unary ? "-" + error : error;
  std::optional<std::string> result = "-1";
  if (reports.way == Reporting::Way::condition) result = failing_result(reports.failed, coded);
  if (!reports_by_result(contract) && mentions_outcome(reports.failed, "errno")) result = "0";
  if (!result) return std::nullopt;
  const bool sets_errno = !coded && reports.codes.empty();
  return (sets_errno ? fmt::format("errno = {};\n      ", error) : "") + return_text(contract, *result);
}

}  // namespace robust
