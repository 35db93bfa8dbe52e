// `robust inject`: makes a program's system calls fail, one at a time, and judges what comes of it.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <deque>

#include "harness/data_folder.h"
#include "harness/inject_experiment.h"
#include "harness/inject_notes.h"
#include "harness/inject_options.h"
#include "harness/subcommands.h"
#include "injectors/inject/load.h"
#include "injectors/quoting.h"
#include "reports/output.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"

namespace robust::inject {
namespace {

// A fork server costs about two runs.
constexpr size_t cases_for_fork_server = 6;

std::string subject_text(const Subject& subject) {
  if (subject.scenario) return "scenario " + subject.scenario->name;
  std::string text;
  for (const std::string& word : subject.command) text += (text.empty() ? "" : " ") + shell_word(word);
  return text;
}

Batch batch_of(const std::string& target, const FaultCase& one, const FaultVerdict& verdict) {
  Batch batch{one.number, target};
  for (const auto& [parameter, value] : one.name) batch.parameters.push_back({parameter, {value}});
  batch.picks.resize(one.name.size());
  batch.cases = {
      {is_corruption(one.injection.fault.effect) ? Expected::undefined : Expected::either, verdict.graded}};
  batch.outcomes = {verdict.outcome};
  return batch;
}

class Job {
 public:
  explicit Job(InjectOptions& options)
      : options_(options),
        rig_(options.load_subject(), data_folder()),
        load_(options.load),
        target_(std::filesystem::path(rig_.subject().command.front()).filename()) {
    Conditions conditions{options.campaign.timeout, load_caches(fault_data()), options.status};
    conditions.ignored.insert(conditions.ignored.end(), options.ignored.begin(), options.ignored.end());
    const auto make = rig_.subject().scenario ? service_experiment
                      : options.flips.empty() ? sweep_experiment
                                              : flip_experiment;
    experiment_ = make(rig_, workers_.emplace_back(rig_), conditions);

    if (options.sought) options.selection.also_occurrence = options.sought->occurrence;
    const std::uint64_t seed = options.campaign.seed;
    plan_ = options.flips.empty() ? plan_sweep(rig_.setup().model, experiment_->trace,
                                               experiment_->second_history, options.selection, seed)
                                  : plan_flips(experiment_->trace, options.flips, options.runs, seed);
    if (plan_.cases.empty())
      throw std::runtime_error(why_no_cases(plan_, experiment_->trace, rig_.setup().model));
  }

  int run() {
    const ReproducerWriter reproducers = options_.reproducer_writer(rig_, experiment_->trace.history);
    Campaign campaign(options_.campaign, description(reproducers));
    std::vector<const FaultCase*> due;
    for (const FaultCase& one : plan_.cases) {
      if (campaign.is_due(one.number)) due.push_back(&one);
    }
    campaign.expect(due.size());
    while (workers_.size() < std::min<size_t>(options_.campaign.jobs, due.size()))
      workers_.emplace_back(rig_);
    const bool may_fork = due.size() >= cases_for_fork_server * workers_.size();
    std::atomic<size_t> next = 0;
    campaign.work([&](unsigned number) {
      if (number >= workers_.size()) return;
      Worker& worker = workers_[number];
      const std::stop_callback stop(campaign.stop_token(), [&] { worker.stop(); });
      for (size_t index = 0; !campaign.stopping() && (index = next++) < due.size();) {
        const FaultCase& one = *due[index];
        const Judged judged = experiment_->try_case(worker, one, may_fork);
        Batch batch = batch_of(target_, one, judged.verdict);
        if (is_failure(judged.verdict.graded)) {
          Finding& finding = batch.findings.emplace_back(finding_of(one, judged));
          if (campaign.store().wants_reproducer(finding.id, one.number))
            finding.reproducer = reproducers.write(finding, one);
          batch.cases.front().finding = 0;
        }
        campaign.add(std::move(batch));
      }
      worker.stop();
    });
    add_notes(campaign);
    return campaign.end();
  }

  // The same finding may have moved to another occurrence, and the same occurrence may have lost its name.
  int reproduce(const Sought& sought) {
    std::ranges::stable_partition(plan_.cases,
                                  [&](const FaultCase& one) { return one.occurrence == sought.occurrence; });
    bool tried = false;
    for (const FaultCase& one : plan_.cases) {
      const Judged judged =
          experiment_->try_case(workers_.front(), one, plan_.cases.size() >= cases_for_fork_server);
      tried |= was_tried(judged.verdict.graded) && judged.verdict.outcome != "unstable";
      if (judged.verdict.graded != sought.graded) continue;
      const Finding finding = finding_of(one, judged);
      if (finding.id != sought.id && !(finding.defect && one.occurrence == sought.occurrence)) continue;
      print_text(terminal_text(fmt::format("{}: {}", headline(finding), finding.detail)) + '\n' +
                 terminal_lines(finding.stack));
      return 1;
    }
    if (!tried)
      throw std::runtime_error("the fault could not be injected, or its outcome could not be judged");
    print_text("The fault is gone.\n");
    return 0;
  }

 private:
  Finding finding_of(const FaultCase& one, const Judged& judged) const {
    FaultPlace place = one.place;
    place.stack = judged.stack;
    Finding finding = fault_finding(target_, place, one.injection.fault, judged.verdict, judged.crash);
    if (!judged.answered.empty()) finding.detail += fmt::format("; {} {}", place.call, judged.answered);
    finding.example = case_name(one);
    return finding;
  }

  RunDescription description(const ReproducerWriter& reproducers) const {
    RunDescription run{"inject", subject_text(rig_.subject()), options_.settings()};
    run.settings["the input"] = fmt::format("{:016x}", reproducers.digest());
    run.system.sandbox = sandbox_kind();
    run.system.loaded = {{rig_.program().executable, build_id(rig_.program().executable)}};
    if (const auto& component = rig_.subject().component) {
      for (const auto& library : component->libraries())
        run.system.loaded.push_back({std::filesystem::canonical(library), build_id(library)});
    }
    run.targets = {{target_}};
    return run;
  }

  void add_notes(Campaign& campaign) const {
    Store& store = campaign.store();
    if (const auto unstable = experiment_->unstable(); !unstable.empty()) {
      store.put_note({"Unstable", fmt::format("not compared, since runs without faults differ in {}",
                                              listed(unstable, 8))});
    }
    if (!plan_.sampled.empty()) store.put_note(sampling_note(plan_, experiment_->trace));
    if (!plan_.spared.empty()) store.put_note({"Spared", spared_text(plan_)});
    if (const auto outcomes = experiment_->outcomes(); !outcomes.empty()) {
      store.flush();
      store.put_note(outcome_note(Results(campaign.path()), target_, outcomes, plan_));
    }
  }

  const InjectOptions& options_;
  Rig rig_;
  Load load_;
  std::string target_;
  std::deque<Worker> workers_;
  std::unique_ptr<Experiment> experiment_;
  Plan plan_;
};

}  // namespace
}  // namespace robust::inject

namespace robust {

Action declare_inject(Options& options) {
  const auto given = std::make_shared<inject::InjectOptions>();
  given->declare(options);
  return [given] {
    inject::Job job(*given);
    return given->sought ? job.reproduce(*given->sought) : job.run();
  };
}

}  // namespace robust
