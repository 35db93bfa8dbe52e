#include "reports/test_formats.h"

#include <fmt/core.h>

#include "reports/baseline.h"
#include "reports/grouping.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"

namespace robust {
namespace {

struct Test {
  std::string suite;
  std::string name;
  std::string skipped;                // The reason.
  std::vector<std::string> failures;  // A line each.
  std::vector<std::string> details;
};

std::string why_untested(const TargetResult& target) {
  if (target.tally.cases() > 0) return "";
  if (!target.planned.missing.empty()) return target.planned.missing;
  return target.untried.empty() ? "no case was run" : target.untried.begin()->first.second;
}

std::vector<Test> tests_of(const Results& results, const std::optional<Novelties>& novelties) {
  Test whole{.suite = "robust", .name = "the run is complete"};
  whole.failures = gaps(evidence_of(results, novelties.value_or(Novelties())));
  whole.details = whole.failures;
  std::vector<Test> tests{whole};
  std::map<std::string, Findings> findings = findings_by_target(results);
  for (const TargetResult& target : results.targets()) {
    const PlannedTarget& planned = target.planned;
    Test test{planned.group.empty() ? results.run().job : planned.group, planned.name, why_untested(target)};
    for (const Finding* finding : findings[planned.name]) {
      if (!finding->defect || (novelties && !novelties->ids.contains(finding->id))) continue;
      test.failures.push_back(headline(*finding));
      test.details.push_back(
          fmt::format("{}  {} ({})", finding->id, headline(*finding), counted(finding->cases, "case")));
      for (const std::string& more : {finding->detail, finding->clause, finding->source, finding->example}) {
        if (!more.empty()) test.details.push_back("  " + more);
      }
    }
    tests.push_back(std::move(test));
  }
  return tests;
}

std::string one_line(std::string_view text) { return markup_text(terminal_text(text)); }

struct Suite {
  size_t tests = 0;
  size_t failures = 0;
  size_t skipped = 0;
  std::string body;

  void count(const Test& test) {
    ++tests;
    if (!test.failures.empty()) {
      ++failures;
    } else if (!test.skipped.empty()) {
      ++skipped;
    }
  }
  std::string attributes(std::string_view name) const {
    return fmt::format(R"(name="{}" tests="{}" failures="{}" errors="0" skipped="{}")", one_line(name), tests,
                       failures, skipped);
  }
};

std::string testcase(const Test& test) {
  std::string xml =
      fmt::format(R"(    <testcase classname="{}" name="{}")", one_line(test.suite), one_line(test.name));
  if (!test.failures.empty()) {
    xml += fmt::format(R"(><failure type="defect" message="{}">)", one_line(listed(test.failures, 1)));
    for (const std::string& line : test.details) xml += one_line(line) + '\n';
    return xml + "</failure></testcase>\n";
  }
  if (test.skipped.empty()) return xml + "/>\n";
  return xml + fmt::format("><skipped message=\"{}\"/></testcase>\n", one_line(test.skipped));
}

// In TAP, `#` would start a directive such as SKIP.
std::string tap_description(std::string_view text) {
  std::string escaped;
  for (const char byte : terminal_text(text)) {
    if (byte == '#' || byte == '\\') escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

}  // namespace

std::string report_junit(const Results& results, const std::optional<Novelties>& novelties) {
  std::map<std::string, Suite> suites;
  Suite all;
  for (const Test& test : tests_of(results, novelties)) {
    all.count(test);
    suites[test.suite].count(test);
    suites[test.suite].body += testcase(test);
  }
  for (const auto& [name, suite] : suites) {
    all.body += fmt::format("  <testsuite {}>\n{}  </testsuite>\n", suite.attributes(name), suite.body);
  }
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n{}</testsuites>\n",
                     all.attributes(results.run().job + ' ' + results.run().subject), all.body);
}

std::string report_tap(const Results& results, const std::optional<Novelties>& novelties) {
  const std::vector<Test> tests = tests_of(results, novelties);
  std::string text = fmt::format("TAP version 13\n1..{}\n", tests.size());
  size_t number = 0;
  for (const Test& test : tests) {
    const bool skipped = test.failures.empty() && !test.skipped.empty();
    text += fmt::format("{} {} - {}{}\n", test.failures.empty() ? "ok" : "not ok", ++number,
                        tap_description(test.name), skipped ? " # SKIP " + terminal_text(test.skipped) : "");
    for (const std::string& line : test.details) text += "# " + terminal_text(line) + '\n';
  }
  return text;
}

}  // namespace robust
