#include "injectors/fuzz/entry/slice.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "sandbox/memory_file.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

std::uint32_t in_milliseconds(std::chrono::milliseconds time) {
  return static_cast<std::uint32_t>(std::clamp<std::chrono::milliseconds>(time, 1ms, 24h).count());
}

Command search_command(const Launch& launch, const Guidance& guidance, const SliceOrder& order) {
  Command command = launch.command;
  // The entry point handles signals, time and memory itself.
  command.arguments.insert(
      command.arguments.end(),
      {"--search", "-verbosity=0", "-timeout=0", "-rss_limit_mb=0", "-detect_leaks=0", "-len_control=0",
       "-entropic_scale_per_exec_time=1", fmt::format("-max_len={}", int{MOST_INPUT})});
  for (const char* signal : {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"})
    command.arguments.push_back(fmt::format("-handle_{}=0", signal));
  // It follows a comparison bit by bit, at a cost in speed and in the size of the corpus.
  if (!guidance.instrumented.empty() && order.number % 4 == 3)
    command.arguments.emplace_back("-use_value_profile=1");
  return command;
}

template <typename Plain>
void read_at(const Descriptor& file, size_t offset, Plain& into, size_t size = sizeof(Plain)) {
  checked(pread(file.get(), &into, size, static_cast<off_t>(offset)), "cannot read the entry point's tally");
}

void add_kind(SliceOutcome& outcome, const EntryForm& form, CallKind kind, std::string_view input) {
  const std::optional<EntryCall> example = form.call_in(input);
  if (!example) return;
  kind.example = *example;
  outcome.kinds.push_back(std::move(kind));
}

void read_kinds(SliceOutcome& outcome, const EntryForm& form, const Descriptor& file,
                const entry_tally& tally) {
  const Subject subject{.contract = &form.contract(),
                        .parameters = std::vector<Subject::Parameter>(form.contract().parameters.size())};
  const auto kind = std::make_unique<call_kind>();
  for (size_t i = 0; i < std::min<size_t>(tally.kinds, MOST_KINDS); ++i) {
    const size_t offset = sizeof tally + i * sizeof *kind;
    read_at(file, offset, *kind, offsetof(call_kind, input));
    const size_t size = std::min<size_t>(kind->size, MOST_INPUT);
    read_at(file, offset + offsetof(call_kind, input), kind->input, size);
    add_kind(outcome, form,
             {kind->signature, std::min(kind->count, tally.tries), from_wire(kind->seen, subject)},
             {kind->input, size});
  }
}

}  // namespace

SliceOutcome search_slice(const EntryPoint& entry, const Launch& launch, const Guidance& guidance,
                          const EntryForm& form, const CorpusFolder& corpus, const SliceOrder& order,
                          const std::stop_token& stop) {
  const auto tally = std::make_unique<entry_tally>();
  tally->lethal_count = static_cast<std::uint32_t>(order.lethal.size());
  std::ranges::copy(order.lethal, tally->lethal);
  const Descriptor tally_file =
      memory_file("tally", {reinterpret_cast<const char*>(tally.get()), sizeof *tally});
  checked(ftruncate(tally_file.get(), sizeof *tally + MOST_KINDS * sizeof(call_kind)), "cannot make a tally");
  const Descriptor plan =
      memory_file("plan", form.plan({.seed = order.seed,
                                     .most_calls = order.most_calls,
                                     .slice_ms = in_milliseconds(order.time),
                                     .most_ms = in_milliseconds(order.most_time),
                                     .cpu_ms = in_milliseconds(order.timeout),
                                     .is_sanitized = entry.instrumentation.is_sanitized()},
                                    order.number == 0 ? form.usual_call() : form.any_settings(order.seed)));
  Command command = search_command(launch, guidance, order);
  command.descriptors = {
      {TALLY_FILE, tally_file.get()}, {PLAN_FILE, plan.get()}, {CODE_FILE, guidance.code.get()}};
  Policy policy = launch.policy;
  // What earlier calls have leaked must not make an allocation fail.
  policy.limits.address_space.reset();
  policy.limits.memory += 512 << 20;
  Harvest harvest = run_libfuzzer(std::move(policy), std::move(command), corpus,
                                  std::chrono::milliseconds(in_milliseconds(order.most_time)) + 30s, stop);
  const auto* exited = harvest.ending ? std::get_if<Exited>(&*harvest.ending) : nullptr;
  if (exited != nullptr && exited->status != 0) {
    throw std::runtime_error(fmt::format("the entry point of {} failed: {}", form.contract().name(),
                                         harvest.said.substr(0, harvest.said.find('\n'))));
  }

  read_at(tally_file, 0, *tally);
  SliceOutcome outcome{
      .corpus = std::move(harvest.corpus),
      .lethal = {tally->lethal, tally->lethal + std::min<size_t>(tally->lethal_count, MOST_LETHAL)},
      .tries = tally->tries,
      .calls = tally->calls,
      .blocks = tally->blocks};
  read_kinds(outcome, form, tally_file, *tally);
  if (tally->is_in_case != 0 && harvest.ending && std::holds_alternative<OutOfMemory>(*harvest.ending)) {
    add_kind(outcome, form, {.count = 1, .seen = {.ending = Observation::Ending::out_of_memory}},
             {tally->input, std::min<size_t>(tally->size, MOST_INPUT)});
  }
  return outcome;
}

}  // namespace robust
