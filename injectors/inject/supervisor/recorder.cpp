#include "injectors/inject/supervisor/recorder.h"

#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstring>

#include "injectors/inject/supervisor/effects.h"
#include "typevalues/random.h"

namespace robust::inject {
namespace {

constexpr size_t most_visits = 8 << 20;
// After so many, a call from the same instruction with the same buffer is taken to be from the same site.
constexpr std::uint32_t occurrences_examined = 4096;

// Those that ask least of a program come first.
constexpr std::array interrupting_signals{SIGCHLD, SIGWINCH, SIGURG, SIGCONT, SIGUSR1, SIGUSR2,
                                          SIGALRM, SIGPROF,  SIGHUP, SIGINT,  SIGTERM};

std::uint64_t loader_address(pid_t process) {
  const std::string vector = proc_file(process, "auxv");
  for (size_t at = 0; at + sizeof(Elf64_auxv_t) <= vector.size(); at += sizeof(Elf64_auxv_t)) {
    Elf64_auxv_t entry{};
    std::memcpy(&entry, &vector[at], sizeof entry);
    if (entry.a_type == AT_BASE) return entry.a_un.a_val;
  }
  return 0;
}

// "NUMBER ARGUMENTS... SP PC", or "running" in the moment before the thread falls asleep.
std::uint64_t stack_pointer(pid_t thread) {
  std::string line;
  while ((line = proc_file(thread, "syscall")).starts_with("running") && activity_of(thread).runnable)
    sched_yield();
  if (line.starts_with("running")) line = proc_file(thread, "syscall");
  const size_t last = line.rfind(' ');
  return last == std::string::npos ? 0 : std::strtoull(&line[line.rfind(' ', last - 1) + 1], nullptr, 16);
}

// Unwinding takes too long for every call. The stack's depth and the nearest return addresses on it tell
// sites apart well enough to sample them; a finding's site comes from a real stack.
std::uint32_t site_of(pid_t thread, std::uint64_t caller, const CodeMap& code) {
  constexpr size_t addresses_used = 3;
  std::array<std::uint64_t, 64> top{};
  std::vector<std::uint64_t> marks{caller, stack_pointer(thread)};
  read_memory(thread, marks.back(), std::as_writable_bytes(std::span(top)));
  for (const std::uint64_t word : top) {
    if (marks.size() < 2 + addresses_used && code.holds_code(word)) marks.push_back(word);
  }
  return static_cast<std::uint32_t>(
      hash_of({reinterpret_cast<const char*>(marks.data()), marks.size() * sizeof caller}));
}

std::uint8_t first_signal_of(std::uint64_t mask) {
  const auto* found = std::ranges::find_if(interrupting_signals,
                                           [mask](int signal) { return (mask >> (signal - 1) & 1) != 0; });
  return static_cast<std::uint8_t>(found == interrupting_signals.end() ? 0 : *found);
}

void find_signals(pid_t thread, const Process& process, Visit& visit) {
  const std::string status = proc_file(thread, "status");
  const std::uint64_t handled =
      status_field(status, "\nSigCgt:", 16) & ~status_field(status, "\nSigBlk:", 16);
  visit.handled_signal = first_signal_of(handled);
  visit.interrupting_signal = first_signal_of(handled & ~process.restarting_signals);
}

}  // namespace

CodeMap::CodeMap(pid_t process) {
  const std::uint64_t loader = loader_address(process);
  for (MappedRange& range : mapped_ranges(process)) {
    if (range.holds(loader)) loader_ = range.name;
    if (range.executable) code_.push_back(std::move(range));
  }
}

bool CodeMap::holds_code(std::uint64_t address) const {
  return std::ranges::any_of(code_, [address](const MappedRange& range) { return range.holds(address); });
}

bool CodeMap::is_start_up(std::uint64_t caller, const Touch& touch, std::uint32_t occurrence) const {
  // A static program is its own loader. Before main, glibc takes its thread-local storage, its first heap
  // and that heap's padding from brk.
  constexpr std::uint32_t static_start_up_breaks = 3;
  if (loader_.empty()) return touch.operation == Operation::grow && occurrence <= static_start_up_breaks;
  const bool from_loader = std::ranges::any_of(
      code_, [&](const MappedRange& range) { return range.holds(caller) && range.name == loader_; });
  // musl's loader is its C library too, and makes the first brk.
  const bool is_also_libc = loader_.find("musl") != std::string::npos || loader_.ends_with("/libc.so");
  if (is_also_libc && touch.operation == Operation::grow) return occurrence <= 1;
  return from_loader &&
         (!is_also_libc || touch.path.ends_with(".so") || touch.path.find(".so.") != std::string::npos);
}

void Recorder::note_search(const ShapedCall& call) {
  constexpr size_t most = 10'000;
  if (!with_points_ || !call.argument(ArgumentRole::path) || trace_.not_found.size() == most) return;
  std::string path = absolute_path(call, ArgumentRole::base, ArgumentRole::path);
  if (!path.empty() && workspace_.is_out_of_reach(path)) trace_.not_found.push_back(workspace_.inside(path));
}

void Recorder::note_history(const Process& process, const Touch& touch) {
  using Kind = FileEvent::Kind;
  if (touch.medium != Medium::file && touch.medium != Medium::standard_output) return;
  used_.insert({touch.path, touch.new_path});
  FileEvent event{Kind::looked_at, process.name, touch.path};
  if (touch.operation == Operation::write || touch.operation == Operation::create) {
    event.kind = Kind::wrote;
    if (!recent_writes_.emplace(process.name, touch.path).second) return;
  } else if (touch.operation == Operation::rename) {
    event.kind = Kind::renamed;
    event.new_path = touch.new_path;
    event.moved = content_of(Descriptor(open(workspace_.path_of(touch.path).c_str(),
                                             O_RDONLY | O_NONBLOCK | O_NOATIME | O_CLOEXEC))
                                 .get());
  } else if (touch.operation == Operation::remove) {
    event.kind = Kind::removed;
  } else {
    if (touch.operation == Operation::read || touch.opens_to_read) event.kind = Kind::read;
    if (touch.opens_to_write) event.kind = Kind::opened;
    if (!noted_.emplace(event.kind, touch.path).second) return;
  }
  if (event.kind != Kind::wrote) recent_writes_.clear();
  trace_.history.push_back(std::move(event));
}

Visit* Recorder::add_visit(const SeenCall& seen) {
  Image& image = images_[{seen.process.name, seen.process.image}];
  if (std::has_single_bit(++image.points) || !image.code->holds_code(seen.caller))
    image.code.emplace(seen.call.thread);
  if (image.code->is_start_up(seen.caller, seen.touch, seen.occurrence)) return nullptr;
  if (trace_.visits.size() == most_visits) {
    ++trace_.unrecorded;
    return nullptr;
  }

  const auto [entry, is_new] =
      series_.try_emplace(seen.series, Latest{static_cast<std::uint32_t>(trace_.series.size())});
  if (is_new)
    trace_.series.push_back({seen.series, seen.process.program, seen.touch.path, seen.touch.medium});
  Latest& latest = entry->second;
  const auto buffer = buffer_of(seen.call);
  const std::uint64_t address = buffer ? buffer->address : 0;
  if (seen.occurrence <= occurrences_examined || latest.caller != seen.caller || latest.buffer != address) {
    latest = {latest.index, site_of(seen.call.thread, seen.caller, *image.code), seen.caller, address};
  }

  Visit visit{latest.index, seen.occurrence, latest.site};
  visit.first_use = !used_.contains(seen.touch.path);
  visit.has_buffer = buffer.has_value();
  visit.has_data = seen.has_data;
  return &trace_.visits.emplace_back(visit);
}

void Recorder::note_point(const SeenCall& seen) {
  const auto applies = [&](const Fault& fault) {
    return applies_to(fault, seen.touch.operation, seen.touch.medium);
  };
  if (!with_points_ || std::ranges::none_of(model_.faults, applies)) return;
  if (model_.of_suite) return note_inner_point(seen);
  Visit* visit = add_visit(seen);
  if (visit != nullptr && std::ranges::any_of(model_.faults, [&](const Fault& fault) {
        return interrupts(fault.effect) && applies(fault);
      }))
    find_signals(seen.call.thread, seen.process, *visit);
}

void Recorder::note_inner_point(const SeenCall& seen) {
  std::uint64_t faults = 0;
  for (size_t i = 0; i < std::min<size_t>(model_.faults.size(), 64); ++i) {
    if (can_strike_within(model_.faults[i], seen.touch, seen.has_data)) faults |= std::uint64_t{1} << i;
  }
  for (auto [open, end] = open_calls_.equal_range(seen.call.thread); open != end; ++open) {
    if (open->second) trace_.visits[*open->second].inner_faults |= faults;
  }
}

void Recorder::enter(const SeenCall& seen, std::uint32_t own_errors) {
  Visit* visit = add_visit(seen);
  if (visit != nullptr) visit->own_errors = own_errors;
  if (seen.call.shape.tells_of_return)
    open_calls_.emplace(seen.call.thread,
                        visit != nullptr ? std::optional(trace_.visits.size() - 1) : std::nullopt);
}

void Recorder::leave(pid_t thread) {
  if (const auto [first, end] = open_calls_.equal_range(thread); first != end)
    open_calls_.erase(std::prev(end));
}

}  // namespace robust::inject
