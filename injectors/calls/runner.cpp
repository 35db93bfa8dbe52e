#include "injectors/calls/runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "classifiers/program_verdict.h"

namespace robust {
namespace {

using namespace std::chrono_literals;
using Kind = Clause::Kind;

constexpr std::chrono::milliseconds start_patience = 60s;
// Without the terms that guard it, a term may never end.
constexpr std::chrono::milliseconds weighing_timeout = 100ms;

template <typename Item>
std::uint32_t append(std::vector<std::byte>& message, std::span<const Item> items) {
  const size_t offset = (message.size() + 7) / 8 * 8;
  message.resize(offset + items.size_bytes());
  if (!items.empty()) std::memcpy(message.data() + offset, items.data(), items.size_bytes());
  return static_cast<std::uint32_t>(offset);
}

template <typename Items>
bool receive(Connection& connection, Items&& items) {
  return connection.receive(std::as_writable_bytes(std::span(items)));
}

clause_set on_wire(const Contract* contract, Kind kind) {
  return robust::on_wire(contract != nullptr ? clauses_of(*contract, kind) : 0);
}

Real from_wire(const real& wire) {
  return {wire.high,          wire.low,   wire.exponent, static_cast<Real::Kind>(wire.kind % 4),
          wire.negative != 0, wire.digits};
}

std::string text_of(const Ending& ending) {
  if (const auto* exited = std::get_if<Exited>(&ending))
    return fmt::format("exited with status {}", exited->status);
  if (const auto* signalled = std::get_if<Signalled>(&ending))
    return "died of " + signal_name(signalled->signal);
  return "ran out of memory";
}

// As many as surely fit in one request, and in its reply.
size_t most_cases(const Subject& subject) {
  constexpr size_t room = REQUEST_ROOM - sizeof(request) - 2 * size_t{MAX_CASES} * MAX_PARAMETERS;
  size_t all_values = 0;
  size_t largest_case = 1;
  for (const Subject::Parameter& parameter : subject.parameters) {
    size_t largest = 0;
    for (const Choice* choice : parameter.choices) {
      const size_t size = 2 * sizeof(value_entry) + choice->data.size() + 8 * choice->facts.size();
      all_values += size;
      largest = std::max(largest, size);
    }
    largest_case += largest;
  }
  return std::min({size_t{MAX_CASES}, PAYLOAD_ROOM / std::max<size_t>(subject.payload_size, 1),
                   all_values <= room ? SIZE_MAX : room / largest_case});
}

}  // namespace

clause_set on_wire(ClauseSet set) {
  return {{static_cast<std::uint64_t>(set), static_cast<std::uint64_t>(set >> 64)}};
}

// A case can write to its own observation, so nothing in it is used unchecked.
Observation from_wire(const observation& wire, const Subject& subject) {
  static constexpr std::array endings{Observation::Ending::returned,    Observation::Ending::signalled,
                                      Observation::Ending::exited,      Observation::Ending::blocked,
                                      Observation::Ending::out_of_time, Observation::Ending::unavailable};
  const size_t clauses = subject.contract != nullptr ? subject.contract->clauses.size() : 0;
  const bool is_sequence = subject.purpose == PURPOSE_SEQUENCE;  // SequenceRunner checks these, by the step.
  const ClauseSet known =
      is_sequence || clauses == Contract::max_clauses ? ~ClauseSet{0} : only_clause(clauses) - 1;
  const bool names_parameter = is_sequence || wire.parameter < subject.parameters.size();
  Observation seen{
      .holds = (ClauseSet{wire.holds.word[1]} << 64 | wire.holds.word[0]) & known,
      .broken = (ClauseSet{wire.broken.word[1]} << 64 | wire.broken.word[0]) & known,
      .ending = endings.at((wire.ending - 1U) % endings.size()),
      .phase = static_cast<Observation::Phase>(std::max<unsigned>(wire.phase % 4, names_parameter ? 0 : 1)),
      .code = wire.code,
      .due_end = wire.due_end,
      .result = wire.has_result != 0 ? std::optional(wire.result) : std::nullopt,
      .instruction = wire.instruction,
      .parameter = wire.parameter,
      .step = wire.step,
      .failed = wire.failed != 0,
      .changed_errno = wire.changed_errno != 0,
      .overran = wire.overran != 0 && names_parameter,
      .forked = wire.rung == RUNG_FORK,
      .contained = wire.contained != 0};
  if (seen.phase == Observation::Phase::checking && may_be_denial(seen.code) &&
      (seen.changed_errno || seen.failed)) {
    seen.ending = Observation::Ending::denied;
  }
  return seen;
}

struct Runner::Work {
  const Subject& subject;
  std::span<const std::uint16_t> picks;
  Isolation isolation;
  std::vector<std::optional<Observation>> seen;
  std::vector<std::byte> payloads;
  size_t unexplained;  // How many there were before.
};

Runner::Runner(const Launch& launch)
    : launch_(launch),
      connection_(launch.guest ? launch.guest->connect()
                               : std::make_unique<LocalConnection>(launch.policy, launch.command, CHANNEL)) {
  start();
}

bool Runner::greet() {
  connection_->start();
  std::array<struct greeting, 1> wire{};
  if (!connection_->await(start_patience) || !receive(*connection_, wire) || wire[0].mark != GREETING_MARK)
    return false;
  const auto text = [](const auto& letters) {
    return std::string(letters, strnlen(letters, sizeof letters));
  };
  greeting_ = {text(wire[0].kernel), text(wire[0].machine), text(wire[0].glibc),
               std::vector<std::int64_t>(std::min<size_t>(wire[0].constants, PAYLOAD_ROOM)),
               std::string(std::min<size_t>(wire[0].maps_size, PAYLOAD_ROOM), '\0')};
  if (!receive(*connection_, greeting_.constants) || !receive(*connection_, greeting_.maps)) return false;
  greeting_.maps = connection_->with_inside_paths(std::move(greeting_.maps));
  return true;
}

void Runner::start() {
  // What earlier cases did to a guest's kernel may bring it down only now, so that gets a second try.
  for (bool is_last = greeting_.kernel.empty(); !greet(); is_last = true) {
    const Departure gone = connection_->finish();
    if (!gone.machine_down) {
      throw std::runtime_error(
          fmt::format("the runner {} before its first case{}{}", gone.ending ? text_of(*gone.ending) : "hung",
                      gone.said.empty() ? "" : ": ", gone.said.substr(0, gone.said.find('\n'))));
    }
    if (is_last)
      throw std::runtime_error("the guest went down before its first case: " + telling_line(gone.said));
    unexplained_.push_back(gone.said);
  }
  is_started_ = true;
}

// Clears away a runner that has died or is spent, and tells what became of it.
Observation::Ending Runner::bury() {
  is_started_ = false;
  const Departure gone = connection_->finish();
  if (gone.machine_down) {
    unexplained_.push_back(last_words_ = gone.said);
    return Observation::Ending::machine_down;
  }
  return gone.ending && std::holds_alternative<OutOfMemory>(*gone.ending) ? Observation::Ending::out_of_memory
                                                                          : Observation::Ending::signalled;
}

// False if the runner died before it answered.
bool Runner::exchange(Work& work, std::span<const size_t> cases) {
  const Subject& subject = work.subject;
  const size_t width = subject.parameters.size();
  const auto timeout = subject.purpose == PURPOSE_WEIGH ? weighing_timeout : launch_.timeout / subject.haste;
  request header{.purpose = subject.purpose,
                 .subject = subject.number,
                 .always_fork = work.isolation == Isolation::fork ? 1U : 0U,
                 .timeout_ms = static_cast<std::uint32_t>(timeout.count()),
                 .cases = static_cast<std::uint32_t>(cases.size()),
                 .payload_size = static_cast<std::uint32_t>(subject.payload_size),
                 .parameters = static_cast<std::uint32_t>(width),
                 .undefined = on_wire(subject.contract, Kind::undefined),
                 .may_block = on_wire(subject.contract, Kind::may_block),
                 .blocks = on_wire(subject.contract, Kind::blocks),
                 .shall_fail = on_wire(subject.contract, Kind::shall_fail),
                 .slow = on_wire(subject.contract, Kind::slow)};
  message_.assign(sizeof header, std::byte{});
  // Only the values that these cases use are sent.
  std::vector<std::uint16_t> picks(cases.size() * width);
  for (size_t i = 0; i < width; ++i) {
    std::vector<value_entry> entries;
    std::vector<std::optional<std::uint16_t>> places(subject.parameters[i].choices.size());
    for (size_t row = 0; row < cases.size(); ++row) {
      const std::uint16_t pick = work.picks[cases[row] * width + i];
      if (!places[pick]) {
        const Choice& choice = *subject.parameters[i].choices[pick];
        places[pick] = static_cast<std::uint16_t>(entries.size());
        entries.push_back({choice.index, append<std::int64_t>(message_, choice.facts),
                           append<char>(message_, choice.data),
                           static_cast<std::uint32_t>(choice.data.size())});
      }
      picks[row * width + i] = *places[pick];
    }
    header.parameter[i] = {subject.parameters[i].type, append<value_entry>(message_, entries)};
  }
  header.picks = append<std::uint16_t>(message_, picks);
  header.size = static_cast<std::uint32_t>(message_.size());
  std::memcpy(message_.data(), &header, sizeof header);

  std::array<reply, 1> answer{};
  received_.resize(cases.size());
  if (!connection_->send(message_) || !receive(*connection_, answer) || !receive(*connection_, received_))
    return false;
  message_.resize(cases.size() * subject.payload_size);
  if (!receive(*connection_, message_)) return false;
  for (size_t row = 0; row < cases.size(); ++row) {
    if (received_[row].ending == ENDING_NONE) continue;
    work.seen[cases[row]] = from_wire(received_[row], subject);
    std::copy_n(message_.data() + row * subject.payload_size, subject.payload_size,
                work.payloads.data() + cases[row] * subject.payload_size);
  }
  if (answer[0].spent != 0) bury();
  return true;
}

// A case that takes the whole runner with it is found by halving. One that takes the guest is found by
// stepping, since a boot costs as much as a thousand cases.
void Runner::run_all(Work& work, std::vector<size_t> cases) {
  const size_t most = most_cases(work.subject);
  bool is_fresh_boot = false;
  while (!cases.empty()) {
    if (!is_started_) start();
    const size_t before = cases.size();
    if (cases.size() <= most) {
      const bool answered = exchange(work, cases);
      std::erase_if(cases, [&](size_t number) { return work.seen[number].has_value(); });
      if (cases.size() < before) continue;
      const Observation::Ending ending = answered ? Observation::Ending::signalled : bury();
      if (cases.size() == 1 && work.isolation == Isolation::fork) {
        if (ending == Observation::Ending::machine_down && !std::exchange(is_fresh_boot, true)) continue;
        if (ending == Observation::Ending::machine_down) unexplained_.resize(work.unexplained);
        work.seen[cases[0]] = Observation{.ending = ending, .code = SIGKILL, .forked = true};
        return;
      }
      work.isolation = Isolation::fork;
      if (ending == Observation::Ending::machine_down) {
        for (const size_t number : cases) run_all(work, {number});
        return;
      }
    }
    const auto middle = cases.begin() + static_cast<std::ptrdiff_t>(cases.size() / 2);
    run_all(work, {cases.begin(), middle});
    cases.erase(cases.begin(), middle);
  }
}

Observations Runner::run(const Subject& subject, std::span<const std::uint16_t> picks, size_t cases,
                         Isolation isolation) {
  Work work{subject,
            picks,
            isolation,
            std::vector<std::optional<Observation>>(cases),
            std::vector<std::byte>(cases * subject.payload_size),
            unexplained_.size()};
  std::vector<size_t> numbers(cases);
  std::iota(numbers.begin(), numbers.end(), 0);
  run_all(work, std::move(numbers));

  Observations all;
  const size_t reals_each = subject.contract != nullptr ? subject.payload_size / sizeof(real) : 0;
  all.reals.resize(cases * reals_each);
  for (size_t i = 0; i < all.reals.size(); ++i) {
    real wire{};
    std::memcpy(&wire, work.payloads.data() + i * sizeof wire, sizeof wire);
    all.reals[i] = from_wire(wire);
  }
  if (subject.contract == nullptr) {
    all.facts.resize(work.payloads.size() / sizeof(std::int64_t));
    std::ranges::copy(work.payloads, std::as_writable_bytes(std::span(all.facts)).begin());
  }
  all.seen.reserve(cases);
  for (size_t i = 0; i < cases; ++i) {
    all.seen.emplace_back(*work.seen[i]).reals = std::span(all.reals).subspan(i * reals_each, reals_each);
  }
  return all;
}

}  // namespace robust
