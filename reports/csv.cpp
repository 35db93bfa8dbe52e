#include "reports/csv.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/rates.h"
#include "reports/terminal_text.h"

namespace robust {
namespace {

// Whether its cases' names are cells as they stand, which spares looking at millions of them.
bool has_plain_names(const FormCases& form) {
  const auto is_plain = [](const std::string& name) { return csv_cell("x" + name) == "x" + name; };
  return is_plain(form.name) && std::ranges::all_of(form.parameters, [&](const NamedValues& named) {
           return csv_cell(named.parameter + '=') == named.parameter + '=' &&
                  std::ranges::all_of(named.values, is_plain);
         });
}

}  // namespace

std::string csv_cell(std::string_view raw) {
  std::string text = terminal_text(raw);
  if (const size_t first = text.find_first_not_of(' ');
      first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos) {
    text.insert(0, "'");
  }
  // Spreadsheets in many countries split at semicolons.
  if (text.find_first_of("\",;") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

void write_targets_csv(const Results& results, Output& out) {
  out << "target,header,cases";
  for (const Class graded : all_classes) out << "," << name_of(graded);
  out << ",failure_rate,missing\n";
  for (const TargetResult& target : results.targets()) {
    out << fmt::format("{},{},{}", csv_cell(target.planned.name), csv_cell(target.planned.group),
                       target.tally.cases());
    for (const std::uint64_t count : target.tally.counts) out << fmt::format(",{}", count);
    Rates rates;
    rates.add(target.planned.name, target.tally);
    out << (rates.targets() == 0 ? "," : fmt::format(",{:.6f}", rates.of_failure())) << ","
        << csv_cell(target.planned.missing) << "\n";
  }
}

void write_cases_csv(const Results& results, Output& out) {
  out << "target,case,expected,class,outcome\n";
  std::string line;
  for (const TargetResult& target : results.targets()) {
    const TargetCases cases = results.cases(target.planned.name);
    const std::string start = csv_cell(target.planned.name) + ',';
    std::vector<std::string> endings;
    endings.reserve(cases.outcomes.size());
    for (const std::string& outcome : cases.outcomes) endings.push_back(',' + csv_cell(outcome) + '\n');
    for (const FormCases& form : cases.forms) {
      const bool is_plain = has_plain_names(form);
      for (size_t row = 0; row < form.rows.size(); ++row) {
        line = start;
        if (is_plain) {
          form.append_case_name(row, line);
        } else {
          line += csv_cell(form.case_name(row));
        }
        line += ',';
        line += name_of(form.rows[row].expected);
        line += ',';
        line += name_of(form.rows[row].graded);
        line += endings[form.rows[row].outcome];
        out << line;
      }
    }
  }
}

}  // namespace robust
