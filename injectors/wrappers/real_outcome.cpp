#include "injectors/wrappers/real_outcome.h"

#include <fmt/core.h>

#include "targets/condition_walk.h"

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

std::string outcome_text(const Contract& contract, RealCall& call) {
  const Reporting& reports = contract.reports;
  std::string failed = "false";
  std::string succeeded = "true";
  if (reports.way == Reporting::Way::minus_one) {
    failed = fmt::format("result == ({})-1", contract.result_type);
    succeeded = "!failed";
  } else if (reports.way == Reporting::Way::condition) {
    const std::string is_clear = mentions_outcome(reports.failed, "errno") ? "!errno_is_stale" : "true";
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
