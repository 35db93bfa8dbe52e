#include "injectors/fuzz/supervisor.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

#include "sandbox/process_view.h"
#include "sandbox/symbols.h"
#include "sandbox/tool.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

constexpr const char* supervisor_inside = "/robust/supervisor";

fs::path supervisor_program() {
  if (const std::optional<fs::path> path = find_own_program(SUPERVISOR_NAME)) return *path;
  throw std::runtime_error(fmt::format("cannot find {}, which is built beside robust", SUPERVISOR_NAME));
}

template <typename Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename Plain>
std::string_view bytes_of(const std::vector<Plain>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Plain)};
}

std::string_view with_nul(const std::string& text) { return {text.c_str(), text.size() + 1}; }

template <typename Plain>
Plain take_plain(std::string_view& bytes) {
  Plain value{};
  if (bytes.size() < sizeof value) throw std::runtime_error("the supervisor's answer is cut short");
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

ProgramStack stack_at(const Sandbox& sandbox, const halt& halted, size_t depth) {
  ProgramStack stack;
  for (const pid_t process : sandbox.processes()) {
    // The last number of this line is the id in the innermost namespace.
    const std::string status = proc_file(process, "status");
    const size_t end = status.find('\n', status.find("NSpid:"));
    if (!std::string_view(status).substr(0, end).ends_with(fmt::format("\t{}", halted.process))) continue;
    const std::span registers(halted.registers, std::min<size_t>(halted.register_count, DWARF_REGISTERS));
    for (CodePlace& place : stack_from(process, halted.pc, registers, depth)) {
      stack.push_back({place.module.filename(), place.offset, place.routine, std::move(place.function),
                       std::move(place.source)});
    }
    break;
  }
  return stack;
}

void read_result(std::string_view content, ProgramStack crash_stack, Observed& into) {
  const auto result = take_plain<run_result>(content);
  const run_observation& seen = result.seen;
  into.run.end = static_cast<ProgramEnd>(seen.end);
  into.run.status = seen.status;
  if (seen.crash.signal != 0) {
    into.run.crash = {seen.crash.signal,
                      static_cast<ProgramCrash::Sender>(seen.crash.sender),
                      seen.crash.caught != 0,
                      seen.crash.in_child != 0,
                      seen.crash.stack_overflow != 0,
                      std::move(crash_stack)};
  }
  into.signature = result.signature;
  into.cpu = std::chrono::microseconds(seen.cpu_us);
  into.slept = std::chrono::milliseconds(seen.slept_ms);
  into.read_input = result.read_input != 0;
  into.start = result.start;
  while (!content.empty()) into.blocks.push_back(take_plain<Block>(content));
}

}  // namespace

Supervisor::Supervisor(const Stage& stage, const Coverage& coverage, std::stop_token stop)
    : stage_(stage), coverage_(coverage), stop_(std::move(stop)) {}

void Supervisor::start() {
  constexpr std::uint64_t folder_size = 256 << 20;
  Policy policy{
      .system_root = stage_.system_root, .visible = stage_.visible, .supervises = true, .adaptable = true};
  policy.visible.push_back({supervisor_program(), supervisor_inside});
  policy.scratch.push_back({run_folder, folder_size});
  // The supervisor applies the run's own limit. This one is for what it cannot see in time.
  policy.limits.memory = stage_.memory + stage_.memory / 2 + 2 * folder_size;
  policy.limits.file_size = folder_size / 2;
  auto [ours, theirs] = make_socket_pair();
  Pipe complaints = make_pipe();
  Command command{
      .arguments = {supervisor_inside},
      .folder = run_folder,
      .descriptors = {{STDERR_FILENO, complaints.write.get()}, {SUPERVISOR_SOCKET, theirs.get()}}};
  for (const Scratch& scratch : policy.scratch) command.arguments.push_back(scratch.inside);
  sandbox_.emplace(policy, command);
  on_stop_.emplace(stop_, [this] { sandbox_->kill(); });
  socket_ = std::move(ours);
  complaints_ = std::move(complaints.read);
  invocation_.reset();
  modules_sent_ = blocks_sent_ = 0;
  for (const Fixture& fixture : stage_.fixtures) {
    put(RECORD_FIXTURE, {bytes_of(fixture.mode), with_nul(fixture.name), fixture.content});
  }
}

void Supervisor::put(std::uint32_t kind, std::initializer_list<std::string_view> parts) {
  record header{kind, 0};
  for (const std::string_view part : parts) header.size += static_cast<std::uint32_t>(part.size());
  message_ += bytes_of(header);
  for (const std::string_view part : parts) message_ += part;
  message_.append(-header.size % 8, '\0');
}

void Supervisor::put_news() {
  for (; modules_sent_ < coverage_.modules().size(); ++modules_sent_) {
    const CoveredModule& module = coverage_.modules()[modules_sent_];
    const auto count = static_cast<std::uint32_t>(module.blocks.size());
    put(RECORD_MODULE, {bytes_of(count), bytes_of(module.blocks), module.path});
    invocation_.reset();  // The fork server has no breakpoints in it.
  }
  const std::vector<Block> credited = coverage_.credited_after(blocks_sent_);
  if (!credited.empty()) put(RECORD_DISARM, {bytes_of(credited)});
  blocks_sent_ += credited.size();
}

void Supervisor::put_command(const Invocation& invocation) {
  if (invocation == invocation_) return;
  std::string strings;
  const auto add = [&strings](const std::vector<std::string>& list) {
    for (const std::string& each : list) strings += with_nul(each);
    return static_cast<std::uint32_t>(list.size());
  };
  const command_header header{add(invocation.arguments), add(invocation.environment), add(invocation.files),
                              invocation.terminal};
  put(RECORD_COMMAND, {bytes_of(header), strings});
  invocation_ = invocation;
}

// Returns whether the supervisor now waits for a byte.
bool Supervisor::take(std::uint32_t kind, std::string_view content, std::vector<Observed>& observed,
                      Observed& next) {
  constexpr size_t depth = 96;  // Enough for several turns of a recursion.
  switch (kind) {
    case RECORD_CRASH: crash_stack_ = stack_at(*sandbox_, take_plain<halt>(content), depth); return true;
    case RECORD_SAMPLE:
      next.run.samples.push_back(stack_at(*sandbox_, take_plain<halt>(content), depth));
      return true;
    case RECORD_ERRORS: next.run.errors = content; break;
    case RECORD_OUTPUT: next.output = content; break;
    case RECORD_LOADED: next.loaded.emplace_back(content); break;
    case RECORD_MISSING: next.missing.emplace_back(content); break;
    default:
      read_result(content, std::exchange(crash_stack_, {}), next);
      observed.push_back(std::exchange(next, {}));
  }
  return false;
}

bool Supervisor::exchange(std::vector<Observed>& observed) {
  std::uint64_t size = message_.size() - sizeof size;
  std::memcpy(message_.data(), &size, sizeof size);
  if (!write_all(socket_.get(), std::as_bytes(std::span(message_)))) return false;
  Observed next;
  for (bool halted = true; halted;) {
    if (!read_all(socket_.get(), std::as_writable_bytes(std::span(&size, 1))) || size > 256 << 20)
      return false;
    std::string answer(size, '\0');
    if (!read_all(socket_.get(), std::as_writable_bytes(std::span(answer)))) return false;
    halted = false;
    for (std::string_view rest = answer; !rest.empty();) {
      const auto header = take_plain<record>(rest);
      halted = take(header.kind, rest.substr(0, header.size), observed, next);
      rest.remove_prefix(std::min<size_t>(rest.size(), header.size + -header.size % 8));
    }
    if (halted && !write_all(socket_.get(), std::as_bytes(std::span("", 1)))) return false;
  }
  return true;
}

void Supervisor::abandon() {
  constexpr unsigned most_losses = 50;
  on_stop_.reset();
  sandbox_.reset();
  if (stop_.stop_requested()) throw std::runtime_error("stopped");
  if (has_worked_ && ++losses_in_a_row_ < most_losses) return;
  std::string complaint(500, '\0');
  fcntl(complaints_.get(), F_SETFL, O_NONBLOCK);
  const ssize_t size = read(complaints_.get(), complaint.data(), complaint.size());
  complaint = size > 0 ? complaint.substr(0, complaint.find('\n')) : "it was killed";
  throw std::runtime_error(fmt::format("the supervisor of {} failed: {}", stage_.utility.name, complaint));
}

std::vector<Observed> Supervisor::run(std::span<const Input> inputs, const RunLimits& limits,
                                      unsigned flags) {
  message_.assign(sizeof(std::uint64_t), '\0');
  if (!sandbox_) start();
  put_news();
  const Input* previous = nullptr;
  for (const Input& input : inputs) {
    if (is_in_command(stage_.utility) || previous == nullptr || previous->options != input.options ||
        previous->variables != input.variables) {
      put_command(invocation_of(stage_, input));
    }
    previous = &input;
    const auto [first, second] = contents_of(stage_, input);
    const run_request request{limits, is_in_command(stage_.utility) ? flags & ~unsigned{RUN_FORKED} : flags,
                              static_cast<std::uint32_t>(first.size())};
    put(RECORD_RUN, {bytes_of(request), first, second});
  }
  std::vector<Observed> observed;
  if (exchange(observed) && observed.size() == inputs.size()) {
    has_worked_ = true;
    losses_in_a_row_ = 0;
  } else {
    abandon();
    observed.assign(inputs.size(), {.run = {.end = ProgramEnd::lost}});
  }
  if (message_.capacity() > 4 << 20) std::string().swap(message_);
  return observed;
}

Observed Supervisor::run(const Input& input, const RunLimits& limits, unsigned flags) {
  Observed seen = std::move(run({&input, 1}, limits, flags).front());
  // An earlier run may have left what broke the supervisor.
  return seen.run.end == ProgramEnd::lost ? std::move(run({&input, 1}, limits, flags).front())
                                          : std::move(seen);
}

}  // namespace robust
