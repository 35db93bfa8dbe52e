#include "harness/fuzz_forms.h"

#include <fmt/format.h>

#include "reports/wording.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

// One worker's turn at one form.
class Turn {
 public:
  Turn(FormSearch& search, size_t number, Examiner& examiner)
      : search_(search),
        shared_(search.shared),
        number_(number),
        fuzzed_(search.forms[number]),
        examiner_(examiner),
        ledger_(shared_.campaign, search.rota.numbers(), fuzzed_.name()) {}

  void take() {
    ledger_.flush_after([this] {
      std::call_once(fuzzed_.prepared, [this] { prepare(); });
      if (fuzzed_.form && fuzzed_.folder) work(*fuzzed_.form, *fuzzed_.folder);
    });
  }

 private:
  void give_up(const std::string& why) {
    if (fuzzed_.is_unusable.exchange(true) || shared_.campaign.stopping()) return;
    shared_.campaign.say(fmt::format("skipped: {}: {}", fuzzed_.contract.name(), why));
    ledger_.enter({fuzzed_.contract.form, "input", "any"}, Class::not_run, why);
  }

  void prepare() {
    try {
      const EntryForm& form = fuzzed_.form.emplace(fuzzed_.contract, shared_.survey, examiner_.runner());
      const CorpusFolder& folder = fuzzed_.folder.emplace();
      for (const EntryCall& call : form.first_calls()) folder.add(EntryForm::input_of(call));
    } catch (const std::runtime_error& error) {
      give_up(error.what());
    }
  }

  void work(const EntryForm& form, const CorpusFolder& folder) {
    CallTriage triage(shared_, form, fuzzed_.casebook, examiner_, ledger_);
    while (const std::optional<GivenInput> given = next_given(fuzzed_.given, shared_.guard))
      take_given(*given, form, folder, triage);
    if (search_.rota.time_left() <= 0s) return;
    if (const std::uint64_t claimed = search_.rota.claim_part(number_, fuzzed_.claimed); claimed > 0)
      search(claimed, form, folder, triage);
  }

  void keep(const std::string& input, const CorpusFolder& folder, bool is_seed) {
    if (!fuzzed_.corpus.add({input}, {}, is_seed)) return;
    folder.add(input);
    ledger_.keep_in_corpus({input});
  }

  void take_given(const GivenInput& given, const EntryForm& form, const CorpusFolder& folder,
                  CallTriage& triage) {
    if (given.name.parameter.empty()) {
      if (given.input.options.empty()) keep(given.input.bytes, folder, false);
    } else if (given.name.form == replay_form) {
      if (const std::optional<EntryCall> call = example_in(form, given.input))
        triage.examine(*call, given.name);
    } else {
      // Only the first parameter that takes bytes counts for the listing.
      const std::vector<EntryCall> calls = form.calls_with(given.input.bytes);
      if (!calls.empty())
        triage.examine(calls.front(), {fuzzed_.contract.form, given.name.parameter, given.name.value});
      for (const EntryCall& call : calls) keep(EntryForm::input_of(call), folder, true);
    }
  }

  void search(std::uint64_t claimed, const EntryForm& form, const CorpusFolder& folder, CallTriage& triage) {
    Rota& rota = search_.rota;
    std::unique_lock lock(shared_.guard);
    const SliceOrder order{.time = rota.long_slice(fuzzed_.casebook.searched, 500ms),
                           .most_time = rota.most_for_slice(),
                           .timeout = call_timeout(shared_.settings),
                           .most_calls = claimed,
                           .seed = rota.next_seed(),
                           .number = fuzzed_.slices++,
                           .lethal = fuzzed_.lethal};
    lock.unlock();
    const Stopwatch stopwatch;
    SliceOutcome outcome = search_slice(search_.entry, search_.launch, search_.guidance, form, folder, order,
                                        shared_.campaign.stop_token());
    fuzzed_.claimed += outcome.calls - claimed;
    fuzzed_.calls += outcome.calls;
    lock.lock();
    fuzzed_.casebook.searched += stopwatch.elapsed();
    fuzzed_.lethal = std::move(outcome.lethal);
    fuzzed_.blocks = std::max(fuzzed_.blocks, outcome.blocks);
    lock.unlock();
    for (const std::string& input : outcome.corpus) keep(input, folder, false);
    // Passes first, as a stop ends the triage of the others.
    std::ranges::stable_partition(outcome.kinds, [](const CallKind& kind) {
      return kind.seen.ending == Observation::Ending::returned;
    });
    for (const CallKind& kind : outcome.kinds) triage.take(kind);
    shared_.campaign.status(
        fmt::format("{}: corpus {}", fuzzed_.contract.name(), with_commas(fuzzed_.corpus.size())));
    constexpr std::uint64_t enough_slices = 4;
    if (fuzzed_.calls == 0 && outcome.tries > 0 && order.number + 1 >= enough_slices)
      give_up("no input made a call that the contract defines, and that neither waits nor ends the process");
  }

  FormSearch& search_;
  CallCampaign& shared_;
  size_t number_;
  FuzzedForm& fuzzed_;
  Examiner& examiner_;
  Ledger ledger_;
};

std::string guidance_text(const Guidance& guidance) {
  std::vector<std::string> guides;
  if (!guidance.instrumented.empty())
    guides.push_back("the instrumentation of " + listed(guidance.instrumented, 4));
  if (!guidance.with_breakpoints.empty())
    guides.push_back("breakpoints in " + listed(guidance.with_breakpoints, 4));
  return guides.empty() ? "guided by the contracts alone"
                        : fmt::format("guided by {}", fmt::join(guides, " and "));
}

}  // namespace

void FormSearch::work() {
  std::optional<Examiner> examiner;
  const auto is_owed = [this](size_t number) {
    const std::lock_guard lock(shared.guard);
    return has_listed(forms[number].given);
  };
  while (const std::optional<size_t> number = rota.next(is_owed)) {
    if (!examiner) examiner.emplace(launch, shared.survey, shared.campaign.stop_token());
    FuzzedForm& fuzzed = forms[*number];
    const Stopwatch stopwatch;
    const size_t inputs = fuzzed.corpus.size();
    Turn(*this, *number, *examiner).take();
    rota.settle(*number, stopwatch.elapsed(), fuzzed.corpus.size() - inputs, fuzzed.calls,
                fuzzed.is_unusable || fuzzed.claimed >= rota.most_runs(*number));
  }
}

Note FormSearch::note() const {
  constexpr size_t most_rows = 12;
  Note note{.title = "Search by libFuzzer",
            .text = guidance_text(guidance),
            .columns = {"function", "calls", "seconds", "calls/s", "blocks", "corpus"}};
  for (const FuzzedForm& fuzzed : forms) {
    const double seconds = fuzzed.casebook.searched.count();
    if (seconds == 0) continue;
    note.rows.push_back({fuzzed.contract.name(), with_commas(fuzzed.calls), fmt::format("{:.1f}", seconds),
                         with_commas(static_cast<std::uint64_t>(static_cast<double>(fuzzed.calls) / seconds)),
                         guidance.with_breakpoints.empty() ? "-" : with_commas(fuzzed.blocks),
                         with_commas(fuzzed.corpus.size())});
  }
  if (note.rows.size() <= most_rows) return note;
  return {.title = note.title, .text = fmt::format("{}, {}", counted(note.rows.size(), "form"), note.text)};
}

}  // namespace robust
