#include "harness/fuzz_search.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace robust {
namespace {

using namespace std::chrono_literals;

// Shares of the time, not of the runs: one long stream can take as long as a thousand mutations.
constexpr std::array<std::pair<Strategy, double>, 6> shares{{{Strategy::grammar, 20},
                                                             {Strategy::stream, 5},
                                                             {Strategy::mutation, 60},
                                                             {Strategy::extreme, 7},
                                                             {Strategy::long_stream, 3},
                                                             {Strategy::options, 15}}};

bool ended_well(const Observed& seen) {
  const ProgramEnd end = seen.run.end;
  return !seen.run.crash && (end == ProgramEnd::exited || end == ProgramEnd::signalled ||
                             end == ProgramEnd::sleeping || end == ProgramEnd::awaiting_input);
}

// Streams reach 100 MB after a quarter of an hour.
size_t size_for(Strategy strategy, Seconds searched) {
  if (strategy == Strategy::extreme) return 256 << 10;
  return static_cast<size_t>((2 + searched.count()) * 1e5);
}

}  // namespace

bool Search::take_given() {
  const std::optional<GivenInput> next = next_given(subject_.given, subject_.guard);
  if (!next) return false;
  const GivenInput& given = *next;
  const bool is_listed = !given.name.parameter.empty();
  if ((is_listed && examine(bench_, given) != Class::pass) || !bench_.settings.searches) return true;
  const Observed seen = bench_.supervisor.run(given.input, limits_for(given.input.bytes.size(), 0),
                                              shortcuts.at(subject_.shortcut));
  if (!ended_well(seen)) {
    if (!is_listed) triage(bench_, given.input, seen);
    return true;
  }
  subject_.coverage.credit(seen.blocks);
  if (subject_.corpus.add(given.input, subject_.coverage.clues_in(seen.blocks), is_listed))
    bench_.ledger.keep_in_corpus(given.input);
  return true;
}

Strategy Search::next_strategy() {
  const bool varies_options = !subject_.repertoire.options.empty() || !subject_.repertoire.variables.empty();
  const std::lock_guard lock(subject_.guard);
  const auto served = [this](const auto& share) { return subject_.spent[share.first] / share.second; };
  return std::ranges::min_element(shares.begin(), shares.end() - (varies_options ? 0 : 1), {}, served)->first;
}

RunLimits Search::limits_for(size_t size, unsigned flags) const {
  const bool is_forked = (flags & RUN_FORKED) != 0 && subject_.start == FORKED_AT_INPUT;
  return limits_of(subject_, timeout_of(subject_, bench_.settings, size, is_forked), subject_.patience);
}

// The blocks keep their breakpoints until they are credited, so each trial shows whether it reaches them.
Input Search::trimmed(const Input& input, const std::vector<Block>& blocks, unsigned flags) {
  const bool is_short = input.bytes.size() <= 16 && input.options.empty() && input.variables.empty();
  if (is_short || (trimming_ > age_.elapsed() / 5 && input.bytes.size() < 1024)) return input;
  const Stopwatch stopwatch;
  size_t trials = std::clamp<size_t>(1000 / blocks.size(), 4, 24);
  Input least = shrunk(input, [&](const Input& smaller) {
    if (trials-- == 0 || stopwatch.elapsed() > 200ms) return Trial::no_more;
    const Observed seen = bench_.supervisor.run(smaller, limits_for(smaller.bytes.size(), flags), flags);
    return ended_well(seen) && holds_all(seen.blocks, blocks) ? Trial::holds : Trial::fails;
  });
  trimming_ += stopwatch.elapsed();
  return least;
}

// Returns how many blocks were new.
size_t Search::admit(const Input& input, const Observed& seen, unsigned flags) {
  constexpr size_t largest_kept = 32 << 10;
  const std::vector<Block> blocks = subject_.coverage.uncredited(seen.blocks);
  if (blocks.empty()) return 0;
  const Input least = trimmed(input, blocks, flags);
  subject_.coverage.credit(blocks);
  if (least.bytes.size() <= largest_kept &&
      subject_.corpus.add(least, subject_.coverage.clues_in(blocks), false))
    bench_.ledger.keep_in_corpus(least);
  return blocks.size();
}

size_t Search::run_batch(const std::vector<Input>& inputs, unsigned flags) {
  size_t largest = 0;
  for (const Input& input : inputs) largest = std::max(largest, input.bytes.size());
  const std::vector<Observed> observed = bench_.supervisor.run(inputs, limits_for(largest, flags), flags);
  const bool is_usual = flags == shortcuts.at(subject_.shortcut);
  size_t new_blocks = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Observed& seen = observed[i];
    if (seen.read_input) ++subject_.runs_that_read;
    if (!ended_well(seen)) {
      triage(bench_, inputs[i], seen);
      continue;
    }
    bench_.ledger.count_passes(1);
    if (!seen.blocks.empty()) {
      new_blocks += admit(inputs[i], seen, flags);
    } else if (is_usual && seen.cpu.count() > 0) {
      subject_.usual_cpu =
          subject_.usual_cpu * std::pow(Seconds(seen.cpu).count() / subject_.usual_cpu, 0.01);
    }
  }
  if (is_usual && inputs.front().options.empty()) subject_.start = observed.front().start;
  return new_blocks;
}

void Search::explore(std::uint64_t most_runs) {
  const Strategy strategy = next_strategy();
  const bool is_large = strategy == Strategy::extreme || strategy == Strategy::long_stream;
  const unsigned flags =
      shortcuts.at(subject_.shortcut) & (strategy == Strategy::options ? unsigned{RUN_COVERED} : ~0U);
  // Other options need another fork server, so one set serves for many times what that costs to start.
  const Input setting = subject_.corpus.pick(random_).input;
  const Seconds duration = std::clamp<Seconds>(30 * subject_.start_up, 40ms, 500ms);
  std::unique_lock lock(subject_.guard);
  const size_t size = size_for(strategy, subject_.searched);
  lock.unlock();
  const Stopwatch whole;
  // Few runs of a quick program must still be shared among all the strategies.
  for (std::uint64_t runs = 0; whole.elapsed() < duration && runs <= most_runs / 16;) {
    const Stopwatch stopwatch;
    Corpus::Pick pick = subject_.corpus.pick(random_);
    const Corpus::Pick other = subject_.corpus.pick(random_);
    if (strategy != Strategy::options)
      pick.input = {std::move(pick.input.bytes), setting.options, setting.variables};
    const bool is_alone = is_large || pick.input.bytes.size() > 64 << 10;
    std::vector<Input> inputs(claim_runs(subject_.runs, is_alone ? 1 : batch_size_, most_runs));
    if (inputs.empty()) break;
    runs += inputs.size();
    for (Input& input : inputs) input = next_input(subject_.repertoire, strategy, pick, other, size, random_);
    const size_t new_blocks = run_batch(inputs, flags);
    const Seconds elapsed = stopwatch.elapsed();
    if (strategy == Strategy::mutation) {
      subject_.corpus.charge(pick, std::chrono::duration_cast<std::chrono::microseconds>(elapsed));
    }
    // All the runs of a batch stop at the same new breakpoints, and wait for the slowest.
    const bool was_costly = new_blocks > 32 || elapsed > 20ms;
    if (!is_large) batch_size_ = std::clamp<size_t>(was_costly ? batch_size_ / 2 : batch_size_ * 2, 1, 32);
  }
  lock.lock();
  subject_.spent[strategy] += whole.elapsed();
  subject_.searched += whole.elapsed();
}

}  // namespace robust
