#include "injectors/inject/supervisor/saboteur.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <limits>

#include "injectors/inject/c/fault_point.h"
#include "injectors/inject/supervisor/effects.h"
#include "injectors/inject/supervisor/stacks.h"

namespace robust::inject {
namespace {

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();  // As the next call to ask about.

void note_handler(const ShapedCall& call, Process& process) {
  // The kernel's sigaction starts with the handler and the flags.
  std::array<std::uint64_t, 2> action{};
  const std::uint64_t signal = *call.argument(ArgumentRole::signal) - 1;
  if (signal >= 64 || read_memory(call.thread, *call.argument(ArgumentRole::action),
                                  std::as_writable_bytes(std::span(action))) == 0)
    return;
  process.restarting_signals &= ~(1ULL << signal);
  if ((action[1] & SA_RESTART) != 0) process.restarting_signals |= 1ULL << signal;
}

std::string answer_in(pid_t thread, const SystemCall& notice) {
  const auto& [question, name, ending, error, result, what] = notice.arguments;
  switch (ending) {
    case ROBUST_FAILED: return "reported " + (error != 0 ? read_string(thread, error) : "its failure");
    case ROBUST_SUCCEEDED: return "reported success";
    case ROBUST_GAVE_NUMBER: return fmt::format("returned {}", static_cast<std::int64_t>(result));
    default: return "";
  }
}

off_t size_of(pid_t thread, int descriptor) {
  struct stat status{};
  stat(fmt::format("/proc/{}/fd/{}", thread, descriptor).c_str(), &status);
  return status.st_size;
}

}  // namespace

Saboteur::Saboteur(const FaultModel& model, const Workspace& workspace)
    : model_(model), workspace_(workspace) {
  const std::vector<long> numbers = call_numbers(model);
  for (std::uint32_t index = 0; index < numbers.size(); ++index) {
    const CallShape& call = model.calls[index];
    shapes_[numbers[index]] = index;
    if (call.wrapped) (call.operations.front() == Operation::call ? functions_ : wrapped_)[call.name] = index;
  }
}

void Saboteur::begin(const Request& request, Reply& reply, bool forked) {
  disarm();
  request_ = &request;
  reply_ = &reply;
  armed_ = request.injection ? &*request.injection : nullptr;
  ledger_ = forked ? parked_ledger_ : Ledger{};
  serving_ = false;
  if (request.records) recorder_.emplace(model_, workspace_, request.records_points);
}

void Saboteur::disarm() {
  armed_ = nullptr;
  watched_.reset();
  may_park_ = nullptr;
  full_disk_.reset();
  exhausted_process_.clear();
}

void Saboteur::finish() {
  disarm();
  if (recorder_) reply_->trace = recorder_->take();
  recorder_.reset();
}

bool Saboteur::may_block(pid_t thread, const SystemCall& call) {
  const auto index = shapes_.find(call.number);
  if (index == shapes_.end()) return false;
  const CallShape& shape = model_.calls[index->second];
  if (shape.operations.front() == Operation::open) return true;  // That of a FIFO does.
  const auto touches = touches_of({thread, thread, shape, call}, workspace_);
  return touches.empty() || std::ranges::any_of(touches, [](const Touch& touch) {
           return touch.medium == Medium::none || touch.medium >= Medium::pipe;
         });
}

// Finding out what a call works on costs about as much as hearing of it.
bool Saboteur::matters(std::uint32_t call) const {
  if (recorder_ || may_park_ || watched_ || (armed_ != nullptr && armed_->series.call == call)) return true;
  const std::vector<Operation>& does = model_.calls[call].operations;
  if (does.back() == Operation::write)
    return full_disk_ || (armed_ != nullptr && armed_->fault.effect == Effect::lose_data);
  return does.front() != Operation::read && does.front() != Operation::look_up &&
         does.front() != Operation::close;
}

Series Saboteur::series_of(const Process& process, std::uint32_t call, const Touch& touch) {
  Series series{process.name, process.image, serving_, call, touch.operation, touch.path};
  if (touch.medium == Medium::file && !workspace_.is_original(touch.path)) {
    auto& known = ledger_.new_files[{process.name, call}];
    series.path = fmt::format("<new {}>", known.try_emplace(touch.path, known.size() + 1).first->second);
  }
  return series;
}

bool Saboteur::parks_at(const Process& process, std::uint64_t caller, const Touch& touch) {
  const auto applies = [&](const Fault& fault) { return applies_to(fault, touch.operation, touch.medium); };
  if (!may_park_ || (touch.operation != Operation::call && std::ranges::none_of(model_.faults, applies)) ||
      CodeMap(process.id).is_start_up(caller, touch, 0))
    return false;
  parked_ledger_ = ledger_;
  return std::exchange(may_park_, nullptr)(process);
}

void Saboteur::note_use(const ShapedCall& call, const Touch& touch) {
  const std::pair descriptor(call.process, touch.descriptor);
  if (touch.operation == Operation::write &&
      (recorder_ || (armed_ != nullptr && armed_->fault.effect == Effect::lose_data))) {
    ledger_.unsynced[descriptor] = recorder_ ? 0 : size_of(call.thread, touch.descriptor);
  }
  if (touch.operation == Operation::close || touch.operation == Operation::sync)
    ledger_.unsynced.erase(descriptor);
  if (touch.medium != Medium::file) return;
  FileUse& use = ledger_.use;
  if (touch.empties || touch.operation == Operation::remove) use.replaced.insert(touch.path);
  if (touch.operation == Operation::rename) use.replaced.insert({touch.path, touch.new_path});
  if ((touch.opens_to_read || touch.operation == Operation::read) && !use.replaced.contains(touch.path))
    use.read.insert(touch.path);
  if (touch.opens_to_write) use.writable.insert(touch.path);
  use.listed |= touch.operation == Operation::list;
}

std::optional<Answer> Saboteur::lasting_failure(const ShapedCall& call, const Process& process,
                                                const Touch& touch) const {
  if (process.name == exhausted_process_ &&
      (touch.operation == Operation::map || touch.operation == Operation::grow)) {
    return refuse_memory(call);
  }
  const Operation does = touch.operation;
  const bool needs_room = does == Operation::write || does == Operation::create || does == Operation::make ||
                          does == Operation::allocate;
  if (touch.medium == full_disk_ && needs_room) return Answer{.result = -full_disk_error_};
  return std::nullopt;
}

Answer Saboteur::strike(const ShapedCall& call, const Process& process, const Touch& touch) {
  const Injection& injection = *std::exchange(armed_, nullptr);
  const Effect effect = injection.fault.effect;
  if (fills_disk(effect)) {
    full_disk_ = touch.medium;
    full_disk_error_ = injection.fault.error;
  }
  if (effect == Effect::exhaust_memory) exhausted_process_ = process.name;
  reply_->reached = true;
  FileUse& use = ledger_.use;
  use.replaced_before_fault = use.replaced;
  use.faulted = touch.path;
  use.faulted_write = touch.operation == Operation::write || effect == Effect::lose_data;
  const auto unsynced = ledger_.unsynced.find({call.process, touch.descriptor});
  Answer answer = carry_out(
      injection, call, touch,
      unsynced == ledger_.unsynced.end() ? std::nullopt : std::optional(unsynced->second), reply_->flipped);
  return watched_ ? answer : with_stack(std::move(answer), call.thread);
}

Answer Saboteur::with_stack(Answer answer, pid_t thread) const {
  if (request_->wants_stack && !answer.before)
    answer.before = [reply = reply_, thread] { reply->stack = stack_at_fault(thread); };
  return answer;
}

bool Saboteur::is_due(const SeenCall& seen) const {
  if (armed_ == nullptr) return false;
  if (watched_)
    return seen.call.thread == watched_ && can_strike_within(armed_->fault, seen.touch, seen.has_data);
  return seen.occurrence >= armed_->occurrence && seen.series == armed_->series;
}

Answer Saboteur::on_call(pid_t thread, Process& process, const SystemCall& system_call) {
  if (system_call.number == SYS_getsid) return on_question(thread, process, system_call);
  const std::uint32_t index = shapes_.at(system_call.number);
  const ShapedCall call{thread, process.id, model_.calls[index], system_call};
  if (call.shape.operations.front() == Operation::handle) {
    note_handler(call, process);
    return {};
  }
  if (!matters(index)) return {};
  if (recorder_) recorder_->note_search(call);
  const std::vector<Touch> touches = touches_of(call, workspace_);
  for (const Touch& touch : touches) {
    if (parks_at(process, system_call.returns_to, touch)) return {.parks = true};
  }
  std::optional<Answer> answer;
  for (const Touch& touch : touches) {
    if (!answer) answer = lasting_failure(call, process, touch);
    if (armed_ == nullptr && !recorder_ && !may_park_) continue;
    const Series series = series_of(process, index, touch);
    const bool is_unsynced = ledger_.unsynced.contains({process.id, touch.descriptor});
    const SeenCall seen{call,
                        process,
                        touch,
                        series,
                        ++ledger_.counts[series],
                        system_call.returns_to,
                        (recorder_ || watched_) && has_data(call, touch, is_unsynced)};
    if (recorder_) {
      recorder_->note_point(seen);
      recorder_->note_history(process, touch);
    }
    if (is_due(seen)) answer = strike(call, process, touch);
  }
  if (answer && answer->result) return *answer;
  for (const Touch& touch : touches) note_use(call, touch);
  return answer.value_or(Answer{});
}

// c/fault_point.h is the other side of this.
Answer Saboteur::on_question(pid_t thread, const Process& process, const SystemCall& question) {
  if (question.arguments[5] == ROBUST_LEAVES) return on_return(thread, question);
  const auto& known = question.arguments[5] == ROBUST_ENTERS ? functions_ : wrapped_;
  const auto found = known.find(read_string(thread, question.arguments[1]));
  if (found == known.end()) return {.result = never};
  const ShapedCall call{thread, process.id, model_.calls[found->second], question};
  const Touch touch{call.shape.operations.front()};
  const std::uint64_t caller = question.arguments[2];
  if (parks_at(process, caller, touch)) return {.parks = true};

  // The wrapper's count runs on when a server becomes ready.
  const Series series{process.name, process.image, false, found->second, touch.operation};
  const SeenCall seen{call,   process, touch, series, static_cast<std::uint32_t>(question.arguments[3]),
                      caller, false};
  if (touch.operation == Operation::call)
    return on_function(seen, static_cast<std::uint32_t>(question.arguments[4]));
  if (is_due(seen)) return strike(call, process, touch);
  if (recorder_) recorder_->note_point(seen);
  const bool records =
      recorder_ && request_->records_points && (!model_.of_suite || recorder_->is_inside_call());
  if (records || may_park_ || (watched_ && armed_ != nullptr && armed_->fault.operation == touch.operation))
    return {.result = 0};
  return {.result = armed_ != nullptr && series == armed_->series ? armed_->occurrence : never};
}

Answer Saboteur::on_function(const SeenCall& seen, std::uint32_t own_errors) {
  if (recorder_ && request_->records_points) {
    recorder_->enter(seen, own_errors);
    return {.result = seen.call.shape.tells_of_return ? -ROBUST_WATCH : 0};
  }
  if (armed_ == nullptr || watched_ || seen.series != armed_->series) return {.result = never};
  if (!is_due(seen)) return {.result = armed_->occurrence};
  if (armed_->fault.operation != Operation::call) {
    watched_ = seen.call.thread;
    reply_->answered = "did not return";
    return with_stack({.result = -ROBUST_WATCH}, seen.call.thread);
  }
  const std::uint32_t error = std::exchange(armed_, nullptr)->argument;
  reply_->reached = (own_errors >> error & 1) != 0;
  return reply_->reached ? with_stack({.result = -std::int64_t{ROBUST_OWN_ERROR + error}}, seen.call.thread)
                         : Answer{.result = never};
}

Answer Saboteur::on_return(pid_t thread, const SystemCall& notice) {
  if (recorder_) recorder_->leave(thread);
  if (thread != watched_) return {.result = 0};
  watched_.reset();
  armed_ = nullptr;
  reply_->answered = answer_in(thread, notice);
  return {.result = 0};
}

}  // namespace robust::inject
