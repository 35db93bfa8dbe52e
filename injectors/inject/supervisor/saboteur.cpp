#include "injectors/inject/supervisor/saboteur.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <limits>

#include "injectors/inject/supervisor/effects.h"

namespace robust::inject {
namespace {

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

off_t size_of(pid_t thread, int descriptor) {
  struct stat status{};
  stat(fmt::format("/proc/{}/fd/{}", thread, descriptor).c_str(), &status);
  return status.st_size;
}

}  // namespace

Saboteur::Saboteur(const FaultModel& model, const Workspace& workspace)
    : model_(model), workspace_(workspace) {
  const std::vector<long> numbers = call_numbers(model);
  for (std::uint32_t index = 0; index < numbers.size(); ++index) shapes_[numbers[index]] = index;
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
  if (recorder_ || may_park_ || (armed_ != nullptr && armed_->series.call == call)) return true;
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
  if (!may_park_ || std::ranges::none_of(model_.faults, applies) ||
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
  if (effect == Effect::fill_disk || effect == Effect::write_part_and_fill_disk) {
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
  if (request_->wants_stack && !answer.before) {
    answer.before = [reply = reply_, thread = call.thread] { reply->stack = program_stack(thread); };
  }
  return answer;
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
    const std::uint32_t occurrence = ++ledger_.counts[series];
    if (recorder_) {
      recorder_->note_point({call, process, touch, series, occurrence, system_call.returns_to,
                             ledger_.unsynced.contains({process.id, touch.descriptor})});
      recorder_->note_history(process, touch);
    }
    if (armed_ != nullptr && occurrence == armed_->occurrence && series == armed_->series)
      answer = strike(call, process, touch);
  }
  if (answer && answer->result) return *answer;
  for (const Touch& touch : touches) note_use(call, touch);
  return answer.value_or(Answer{});
}

// c/fault_point.h is the other side of this.
Answer Saboteur::on_question(pid_t thread, const Process& process, const SystemCall& question) {
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  const std::string name = read_string(thread, question.arguments[1]);
  const std::uint64_t caller = question.arguments[2];
  const auto occurrence = static_cast<std::uint32_t>(question.arguments[3]);
  const auto shape = std::ranges::find_if(
      model_.calls, [&](const CallShape& known) { return known.wrapped && known.name == name; });
  if (shape == model_.calls.end()) return {.result = never};
  const ShapedCall call{thread, process.id, *shape, question};
  const Touch touch{shape->operations.front()};
  if (parks_at(process, caller, touch)) return {.parks = true};

  // The wrapper's count runs on when a server becomes ready.
  const Series series{process.name, process.image, false,
                      static_cast<std::uint32_t>(shape - model_.calls.begin()), touch.operation};
  if (recorder_) recorder_->note_point({call, process, touch, series, occurrence, caller, false});
  if ((recorder_ && request_->records_points) || may_park_) return {.result = 0};
  if (armed_ == nullptr || series != armed_->series) return {.result = never};
  return occurrence < armed_->occurrence ? Answer{.result = armed_->occurrence}
                                         : strike(call, process, touch);
}

}  // namespace robust::inject
