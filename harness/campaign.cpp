#include "harness/campaign.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

#include "harness/gating.h"
#include "harness/interruption.h"
#include "harness/progress.h"
#include "harness/results_folder.h"
#include "injectors/quoting.h"
#include "reports/output.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds redraw_interval(100);

void complete(RunDescription& run, const CampaignOptions& options) {
  run.shard = options.shard;
  run.settings.try_emplace("--seed", std::to_string(options.seed));
  if (options.timeout.count() > 0)
    run.settings.try_emplace("--timeout", fmt::format("{}ms", options.timeout.count()));
  if (options.memory > 0) run.settings.try_emplace("--memory", std::to_string(options.memory));
  // As typed, so that the value of a variable that is passed on, which may be a secret, is not stored.
  if (!options.env.empty()) run.settings.try_emplace("--env", listed(options.env, options.env.size()));
  if (!options.read.empty()) run.settings.try_emplace("--read", listed(options.read, options.read.size()));
  utsname machine{};
  uname(&machine);
  if (run.system.kernel.empty()) run.system.kernel = machine.release;
  if (run.system.arch.empty()) run.system.arch = machine.machine;
}

bool has_content(const fs::path& path) {
  std::error_code absent;
  return fs::file_size(path, absent) > 0 && !absent;
}

void check_options(const CampaignOptions& options) {
  check_gates(options.fail_on, !options.baseline.empty());
  if (options.resume && options.overwrite) throw std::runtime_error("give --resume or --overwrite, not both");
  std::error_code absent;
  if (fs::equivalent(options.output, options.baseline, absent)) {
    throw std::runtime_error(options.output + " cannot be both the results file and the baseline");
  }
  if (!options.resume && !options.overwrite && has_content(options.output)) {
    throw std::runtime_error(options.output + " exists: name another file, or give --resume or --overwrite");
  }
}

}  // namespace

struct Campaign::State {
  void watch(const std::stop_token& ending) {
    const std::stop_callback wake(ending, [this] { interruption.wake(); });
    while (!ending.stop_requested()) {
      interruption.wait(redraw_interval);
      if (interruption.signal() != 0) stop.request_stop();
      if (!ending.stop_requested()) progress.draw();
    }
    progress.hide();
  }

  CampaignOptions options;
  std::optional<Baseline> baseline;
  fs::path path;
  bool is_new = false;
  Interruption interruption;
  std::optional<Store> store;
  Progress progress;
  std::stop_source stop;
  std::mutex mutex;
  std::set<std::string> defects;  // Their causes, for the progress bar.
  std::jthread watcher;
};

Campaign::Campaign(const CampaignOptions& options, RunDescription run) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.options = options;
  check_options(options);
  complete(run, options);
  state.baseline = open_baseline(options.baseline);
  if (baseline() != nullptr && baseline()->run().job != run.job) {
    throw std::runtime_error(fmt::format("the baseline {} is from `{}`, not from `{}`", options.baseline,
                                         baseline()->run().job, run.job));
  }
  state.path = !options.output.empty() ? fs::path(options.output)
               : options.resume        ? newest_unfinished_results(run)
                                       : new_results_file(run);
  // --resume with a file that is not there yet starts it, so that a scheduler can repeat one command.
  state.is_new = !options.resume || !has_content(state.path);
  const Store::Opening fresh = options.overwrite ? Store::Opening::overwrite : Store::Opening::create;
  try {
    state.store.emplace(state.path, run, state.is_new ? fresh : Store::Opening::resume);
  } catch (const std::exception&) {
    std::error_code ignored;
    if (options.output.empty() && state.is_new) fs::remove(state.path, ignored);
    throw;
  }
  if (!state.is_new) say("resuming " + state.path.string());
  state.watcher = std::jthread([&state](const std::stop_token& ending) { state.watch(ending); });
}

Campaign::~Campaign() {
  state_->watcher = {};
  if (!state_->store) return;
  const bool is_empty = state_->is_new && state_->store->done().empty();
  state_->store.reset();
  std::error_code ignored;
  if (is_empty) fs::remove(state_->path, ignored);
}

Store& Campaign::store() { return *state_->store; }
const fs::path& Campaign::path() const { return state_->path; }
const Results* Campaign::baseline() const { return state_->baseline ? state_->baseline->results() : nullptr; }

bool Campaign::is_due(std::uint64_t batch_number) const {
  return state_->options.shard.owns(batch_number) && !state_->store->is_done(batch_number);
}

void Campaign::add(Batch batch) {
  if (stopping()) return;
  {
    const std::lock_guard lock(state_->mutex);
    for (const Finding& finding : batch.findings) {
      if (finding.defect) state_->defects.insert(finding.cause.empty() ? finding.id : finding.cause);
    }
    state_->progress.stored(batch.cases.size() + batch.unlisted.cases(), state_->defects.size());
  }
  state_->store->add(std::move(batch));
}

void Campaign::expect(std::uint64_t cases) { state_->progress.expect(cases); }
void Campaign::expect(std::chrono::milliseconds time) { state_->progress.expect(time); }
void Campaign::advance(std::uint64_t cases) { state_->progress.advance(cases); }
void Campaign::status(std::string text) { state_->progress.status(std::move(text)); }
void Campaign::say(const std::string& line) { state_->progress.say(line); }

void Campaign::work(const std::function<void(unsigned)>& worker) {
  std::exception_ptr failure;
  const auto guarded = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (...) {
      if (!stopping() && state_->stop.request_stop()) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (unsigned number = 0; number < state_->options.jobs && !stopping(); ++number) {
      guarded([&] { threads.emplace_back(guarded, [&worker, number] { worker(number); }); });
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// The signal is looked at too: Ctrl-C reaches a worker's children before the watcher has asked for a stop.
bool Campaign::stopping() const {
  return state_->stop.stop_requested() || state_->interruption.signal() != 0;
}

std::stop_token Campaign::stop_token() const { return state_->stop.get_token(); }

int Campaign::end() {
  State& state = *state_;
  const bool finished = !stopping();
  state.watcher = {};
  state.store->close(finished);
  state.store.reset();

  const Results results(state.path);
  const std::string file = shell_word(state.path.string());
  print_text(summary_text(results, file));
  if (finished) return apply_gates(state.options.fail_on, results, state.baseline);
  say(fmt::format("stopped: to go on, run the same command with --resume{}",
                  state.options.overwrite        ? " in place of --overwrite"
                  : state.options.output.empty() ? " -o " + file
                                                 : ""));
  if (apply_gates(state.options.fail_on, evidence_of(results, {})) != 0) return 1;
  return state.interruption.signal() != 0 ? 128 + state.interruption.signal() : 2;
}

}  // namespace robust
