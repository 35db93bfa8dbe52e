// One run of a command, and the fork server that spares it its start-up.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "injectors/inject/supervisor/stage.h"

namespace robust::inject {
namespace {

// What a command leaves running gets this long to wake up and finish its work.
constexpr std::chrono::milliseconds grace{50};

// Copies would share a descriptor's position or a shared mapping, and would lack threads, children and
// timers.
bool can_be_copied(Stage& stage, const Process& process) {
  if (process.name != "1" || process.children > 0 || stage.tree.thread_count() != 1) return false;
  if (!stage.output.is_unused() || !stage.errors.is_unused() || lseek(stage.input.get(), 0, SEEK_CUR) != 0)
    return false;
  if (proc_link(process.id, "cwd") != stage.setup.folder || !proc_file(process.id, "timers").empty())
    return false;
  for (const auto& entry : std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", process.id))) {
    const std::string target = proc_link(process.id, "fd/" + entry.path().filename().string());
    if (target != "/dev/null" && !(entry.path().filename().native() < "3" && target.starts_with("/memfd:")))
      return false;
  }
  return std::ranges::none_of(mapped_ranges(process.id),
                              [](const MappedRange& range) { return range.shared && range.writable; });
}

CheckRun run_check(Stage& stage, const Patience& patience) {
  const ServiceAttempt attempt = stage.run_aside(*stage.setup.check, patience);
  return {attempt.succeeded, attempt.answer, attempt.says,
          stage.workspace.changes(stage.saboteur.file_use())};
}

// Starts the command, and parks it at its first fault point if a copy of it there is as good as a fresh
// process. The run goes on either way: in a copy, or in the process itself.
std::shared_ptr<const Process> start_and_park(Stage& stage, const Patience& patience, Reply& reply) {
  bool parking = false;
  stage.saboteur.park_when([&](const Process& process) {
    return parking = can_be_copied(stage, process) && stage.workspace.is_untouched(stage.saboteur.file_use());
  });
  const auto first = stage.start_tested();
  stage.tree.run_until(
      [&] { return first->ending || (parking ? stage.tree.has_parked() : !stage.saboteur.wants_to_park()); },
      patience);
  stage.saboteur.park_when(nullptr);
  reply.forked = parking;
  return parking ? stage.tree.fork_parked() : first;
}

std::shared_ptr<const Process> start_run(Stage& stage, const Request& request, Reply& reply) {
  reply.forked = request.may_fork && stage.tree.has_parked();
  stage.saboteur.begin(request, reply, reply.forked);
  if (request.only_checks) return nullptr;
  if (!request.may_fork || (!reply.forked && std::exchange(stage.has_tried_parking, true)))
    return stage.start_tested();
  if (auto first = reply.forked ? stage.tree.fork_parked() : start_and_park(stage, request.patience, reply))
    return first;
  stage.tree.end(true);
  stage.saboteur.begin(request, reply, reply.forked = false);
  return stage.start_tested();
}

}  // namespace

void run_command(Stage& stage, const Request& request, Reply& reply) {
  stage.rewind_streams();
  if (const auto first = start_run(stage, request, reply)) {
    const Waited waited = stage.tree.run_until([&] { return first->ending.has_value(); }, request.patience);
    if (waited == Waited::done)
      stage.tree.run_until([&] { return !stage.tree.has_tested(); }, {request.patience.cpu, grace});
    reply.run.program = stage.ending_of(*first, waited);
    stage.tree.end(true);
  }
  stage.saboteur.finish();
  const FileUse& use = stage.saboteur.file_use();
  reply.run.files = stage.workspace.changes(use);
  reply.run.files[std::string(stdout_path)] = {.after = stage.output.content()};
  if (stage.setup.check) reply.run.check = run_check(stage, request.patience);
  stage.workspace.restore(use);
}

}  // namespace robust::inject
