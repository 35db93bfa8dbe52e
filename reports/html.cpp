#include "reports/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "reports/comparison_text.h"
#include "reports/embedded.h"
#include "reports/grid.h"
#include "reports/grouping.h"
#include "reports/json_fields.h"
#include "reports/terminal_text.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace robust {
namespace {

// A page must stay quick to open and small enough to send. Defects come first in each allowance.
constexpr size_t reproducer_allowance = 2'500'000;
constexpr size_t grid_allowance = 2'500'000;
constexpr size_t largest_file_shown = 32'000;

// Texts that repeat, such as the lines of reproducers and the values of a type, are in the page once.
class Texts {
 public:
  size_t number(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, texts_.size());
    if (is_new) texts_.emplace_back(entry->first);
    bytes_ += (is_new ? text.size() + 3 : 0) + 5;
    return entry->second;
  }
  size_t bytes() const { return bytes_; }  // About what they and the references to them take.
  const std::vector<std::string_view>& all() const { return texts_; }

 private:
  std::unordered_map<std::string, size_t> numbers_;
  std::vector<std::string_view> texts_;
  size_t bytes_ = 0;
};

class Page {
 public:
  Page(std::vector<const Results*> runs, std::vector<std::string> files)
      : runs_(std::move(runs)), files_(std::move(files)) {
    for (const Results* run : runs_) findings_.push_back(findings_by_target(*run));
  }

  // `rest` writes the fields that a run and a comparison do not share.
  template <typename Rest>
  std::string html(const std::string& title, const std::string& plain, const Rest& rest) {
    json_.object([&] {
      const RunDescription& run = runs_.front()->run();
      json_.field("title", terminal_text(title)).field("noun", target_noun(run));
      rest(json_);
      put_findings();
      put_grids();
      json_.key("lines").values(lines_.all()).key("texts").values(texts_.all());
    });
    return fmt::format(fmt::runtime(embedded::page_html), fmt::arg("title", markup_text(title)),
                       fmt::arg("style", embedded::page_css), fmt::arg("plain", markup_text(plain)),
                       fmt::arg("data", json_.text()), fmt::arg("script", embedded::page_js));
  }

  void put_runs(const std::vector<std::string>& labels, const std::vector<Rates>& overall) {
    size_t at = 0;
    json_.key("runs").objects(runs_, [&](const Results* run) {
      json_.field("label", labels[at]).field("file", files_[at]).field("finished", run->finished());
      json_.field("shard", run->run().shard.index).field("shards", run->run().shard.count);
      json_.field("system", system_phrase(run->run().system));
      put_fields(json_, run->run().system);
      json_.field("properties", overall[at].properties()).field("machines", overall[at].machines());
      put_fields(json_, overall[at++]);
    });
  }

  void put_headers(const std::map<std::string, std::vector<Rates>>& by_header) {
    json_.key("headers").objects(by_header, [&](const auto& entry) {
      json_.field("name", entry.first).key("runs").objects(entry.second, [&](const Rates& rates) {
        put_fields(json_, rates);
      });
    });
  }

  void put_target(const std::string& name, const std::string& header, const std::vector<Tally>& tallies) {
    json_.field("name", name).field("header", header);
    json_.key("tallies").array(tallies, [&](const Tally& tally) { json_.values(tally.counts); });
    if (std::ranges::any_of(tallies, &Tally::failures)) failing_.push_back(name);
  }

 private:
  // A comparison shows the defects of all its runs, each as the last run that has it tells it.
  void put_findings() {
    std::map<std::string, std::vector<size_t>> runs_with;
    std::vector<std::pair<const Finding*, size_t>> shown;
    for (size_t at = runs_.size(); at-- > 0;) {
      for (const Finding& finding : runs_[at]->findings()) {
        if (runs_.size() > 1 && !finding.defect) continue;
        std::vector<size_t>& holders = runs_with[finding.id];
        if (holders.empty()) shown.emplace_back(&finding, at);
        holders.insert(holders.begin(), at);
      }
    }
    json_.key("findings").objects(shown, [&](const auto& entry) {
      const Finding& finding = *entry.first;
      put_fields(json_, finding);
      json_.field("phrase", when_phrase(finding.when)).key("runs").values(runs_with[finding.id]);
      if (lines_.bytes() < reproducer_allowance) put_reproducer(runs_[entry.second]->reproducer(finding.id));
    });
  }

  void put_reproducer(const std::map<std::string, std::string>& files) {
    json_.key("files").array(files, [&](const auto& file) {
      const std::string text = terminal_lines(std::string_view(file.second).substr(0, largest_file_shown));
      std::vector<size_t> lines;
      for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find('\n', start), text.size());
        lines.push_back(lines_.number(text.substr(start, end - start)));
        start = end + 1;
      }
      json_.object([&] {
        json_.field("name", file.first).key("lines").values(lines);
        if (file.second.size() > largest_file_shown) json_.field("size", file.second.size());
      });
    });
  }

  size_t number_of(const NamedValues& axis) {
    std::string lines = terminal_text(axis.parameter);
    for (const std::string& value : axis.values) lines.append("\n").append(terminal_text(value));
    return texts_.number(lines);
  }

  void put_grids() {
    std::ranges::stable_partition(failing_, [&](const std::string& name) {
      return std::ranges::any_of(findings_,
                                 [&](auto& run) { return std::ranges::any_of(run[name], &Finding::defect); });
    });
    std::vector<std::string> left_out;
    json_.key("grids").array(failing_, [&](const std::string& name) {
      if (texts_.bytes() > grid_allowance) return left_out.push_back(name);
      std::vector<TargetCases> cases;
      std::vector<Graded> systems;
      cases.reserve(runs_.size());
      systems.reserve(runs_.size());
      for (size_t at = 0; at < runs_.size(); ++at) {
        systems.push_back({cases.emplace_back(runs_[at]->cases(name)), findings_[at][name]});
      }
      for (const Grid& grid : grids_of(systems)) {
        json_.object([&] {
          json_.field("target", name)
              .field("form", grid.form)
              .field("rows", number_of(grid.rows))
              .field("columns", number_of(grid.columns));
          json_.key("cells").array(grid.cells,
                                   [&](const std::string& cells) { json_.value(texts_.number(cells)); });
        });
      }
    });
    json_.key("without_grids").values(left_out);
  }

  std::vector<const Results*> runs_;
  std::vector<std::string> files_;
  std::vector<std::map<std::string, Findings>> findings_;
  std::vector<std::string> failing_;
  JsonWriter json_{0};
  Texts lines_;
  Texts texts_;
};

}  // namespace

std::string report_html(const Results& results, const std::string& file) {
  Page page({&results}, {file});
  const RunDescription& run = results.run();
  return page.html(
      fmt::format("robust {} {}", run.job, run.subject), report_text(results, file), [&](JsonWriter& json) {
        page.put_runs({run.system.libc}, {overall_rates(results)});
        std::map<std::string, std::vector<Rates>> by_header;
        for (const auto& [header, rates] : rates_by_header(results)) by_header[header] = {rates};
        page.put_headers(by_header);
        json.key("targets").objects(results.targets(), [&](const TargetResult& target) {
          page.put_target(target.planned.name, target.planned.group, {target.tally});
          put_coverage(json.field("missing", target.planned.missing), target);
        });
        json.key("notes").objects(results.notes(), [&](const Note& note) { put_fields(json, note); });
      });
}

std::string comparison_html(const Comparison& comparison, const std::vector<std::string>& files) {
  Page page(comparison.runs, files);
  const std::string title =
      fmt::format("robust compare: {}", listed(comparison.labels, comparison.labels.size()));
  return page.html(title, comparison_text(comparison), [&](JsonWriter& json) {
    page.put_runs(comparison.labels, comparison.overall);
    page.put_headers(comparison.by_header);
    json.key("targets").objects(comparison.targets, [&](const SharedTarget& target) {
      page.put_target(target.name, target.header, target.tallies);
    });
    json.key("caveats").values(comparison.caveats);
    json.field("dropped", comparison.dropped.empty() ? "" : dropped_phrase(comparison));
    json.key("changes").objects(comparison.changes, [&](const Change& change) {
      put_fields(json.field("phrase", when_phrase(change.when)), change);
    });
    json.key("suspected").objects(comparison.suspicions, [&](const Suspicion& one) {
      put_fields(json.field("phrase", when_phrase(one.when)), one, comparison);
    });
  });
}

}  // namespace robust
