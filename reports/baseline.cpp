#include "reports/baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <sstream>
#include <utility>

#include "reports/database.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"
#include "typevalues/number.h"
#include "typevalues/written_file.h"

namespace robust {
namespace {

constexpr std::uint64_t any_number = std::numeric_limits<std::uint64_t>::max();

bool is_id(const std::string& word) {
  return word.size() == finding_id("", Class::pass, "").size() &&
         word.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::vector<std::string> words_before_comment(const std::string& line) {
  std::istringstream stream(line.substr(0, line.find('#')));
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

void add(Novelties& found, std::string_view kind, const Finding& finding, const std::string& what) {
  found.defects.push_back(fmt::format("{} {}  {}", kind, finding.id, what));
  found.ids.insert(finding.id);
}

}  // namespace

Baseline::Baseline(const std::filesystem::path& path) {
  if (is_database(path)) {
    results_.emplace(path);
  } else {
    read_list(path);
  }
}

void Baseline::read_list(const std::filesystem::path& path) {
  const auto refuse = [&](std::string_view why) {
    return std::runtime_error(path.string() + std::string(why));
  };
  std::istringstream lines(read_written_file(path));
  size_t number = 0;
  bool has_tested = false;
  for (std::string line; std::getline(lines, line);) {
    const auto wrong = [&, place = ++number](const std::string& why) {
      return refuse(fmt::format(":{}: {}", place, why));
    };
    if (line.find('\r') < line.find_last_not_of('\r') && line.find_last_not_of('\r') != std::string::npos) {
      throw wrong("a carriage return inside the line: end lines with LF or CRLF");
    }
    const std::vector<std::string> words = words_before_comment(line);
    if (words.empty()) continue;
    const bool accepts = words[0] == "accept" && (words.size() == 2 || words.size() == 3);
    if (!accepts && !(words[0] == "tested" && words.size() == 2)) {
      throw wrong(
          fmt::format("expected \"accept ID [CASES]\" or \"tested CASES\", not \"{}\"", shortened(line, 60)));
    }
    const std::optional<std::uint64_t> cases =
        accepts && words.size() == 2 ? any_number : number_in<std::uint64_t>(words.back());
    if (!cases) throw wrong(fmt::format("\"{}\" is not a number of cases (digits only)", words.back()));
    if (accepts && !is_id(words[1]))
      throw wrong(fmt::format("\"{}\" is not the whole id of a finding", words[1]));
    const bool is_new =
        accepts ? accepted_.try_emplace(words[1], *cases).second : !std::exchange(has_tested, true);
    if (!is_new) throw wrong(fmt::format("\"{}\" is there twice", words[accepts ? 1 : 0]));
    if (!accepts) tested_ = *cases;
  }
}

Novelties Baseline::novelties(const Results& run) const {
  if (results_) return novelties_in(Comparison({&*results_, &run}));
  Novelties found;
  for (const Finding& finding : run.findings()) {
    if (!finding.defect) continue;
    const auto accepted = accepted_.find(finding.id);
    if (accepted == accepted_.end()) {
      add(found, "new defect", finding, headline(finding));
    } else if (finding.cases > accepted->second) {
      add(found, "spread", finding,
          fmt::format("{} ({}, {} accepted)", headline(finding), counted(finding.cases, "case"),
                      with_commas(accepted->second)));
    }
  }
  if (run.totals().cases() < tested_) {
    found.untested.push_back(fmt::format("the baseline tested {}, and this run only {}",
                                         counted(tested_, "case"), with_commas(run.totals().cases())));
  }
  return found;
}

Novelties novelties_in(const Comparison& comparison) {
  Novelties found;
  for (const Change& change : comparison.changes) {
    if (change.direction == Direction::fixed || change.finding == nullptr || !change.finding->defect)
      continue;
    add(found, name_of(change.direction), *change.finding,
        fmt::format("{} ({})", headline(change), counted(change.cases, "case")));
    for (const Finding* further : change.further_findings) found.ids.insert(further->id);
  }
  for (const Finding* finding : comparison.unshared) add(found, "new defect", *finding, headline(*finding));
  if (!comparison.dropped.empty())
    found.untested.push_back("baseline cases no longer run: " + dropped_phrase(comparison));
  return found;
}

Evidence evidence_of(const Results& run, Novelties novelties) {
  std::uint64_t stale = 0;
  for (const TargetResult& target : run.targets()) {
    for (const auto& [why, cases] : target.untried) stale += why.second.starts_with(stale_case) ? cases : 0;
  }
  if (stale > 0)
    novelties.untested.push_back(
        fmt::format("the suite no longer has {} of the plan", counted(stale, "case")));
  return {run.finished(), run.totals(),
          static_cast<std::uint64_t>(std::ranges::count_if(run.findings(), &Finding::defect)),
          std::move(novelties)};
}

std::string accepted_list(const Results& run) {
  const bool repeats = run.run().job != "fuzz";  // A fuzzer's counts differ from run to run.
  std::string text = fmt::format(
      "# Accepted findings of `robust {} {}`, for --baseline with --fail-on new.\n"
      "# accept ID [CASES] allows a defect, in at most that many cases. tested CASES demands at least that "
      "many.\n\n",
      terminal_text(run.run().job), terminal_text(run.run().subject));
  if (repeats) text += fmt::format("tested {}\n\n", run.totals().cases());
  std::vector<const Finding*> defects;
  for (const Finding& finding : run.findings()) {
    if (finding.defect) defects.push_back(&finding);
  }
  std::ranges::sort(defects, {}, [](const Finding* one) { return std::tie(one->target, one->id); });
  for (const Finding* one : defects) {
    text += fmt::format("accept {} {:<6} # {}\n", terminal_text(one->id),
                        repeats ? std::to_string(one->cases) : "", terminal_text(headline(*one)));
  }
  return text;
}

}  // namespace robust
