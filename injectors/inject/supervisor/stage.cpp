#include "injectors/inject/supervisor/stage.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sandbox/memory_file.h"

namespace robust::inject {
namespace {

Descriptor reopen(const Descriptor& file, int flags) {
  return Descriptor(checked(open(fmt::format("/proc/self/fd/{}", file.get()).c_str(), flags | O_CLOEXEC),
                            "cannot open a file in memory"));
}

Descriptor open_nothing() {
  return Descriptor(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null"));
}

Descriptor input_of(const Setup& setup, std::string_view image) {
  if (!setup.input) return open_nothing();
  const Descriptor file = memory_file(input_file_name);
  if (!write_all(file.get(), std::as_bytes(std::span(image.substr(setup.input->offset, setup.input->size)))))
    throw_errno("cannot copy stdin");
  return reopen(file, O_RDONLY);
}

}  // namespace

Capture::Capture(const char* name, int flags)
    : flags_(flags), reader_(memory_file(name)), file_(reopen(reader_, O_WRONLY | flags)) {}

void Capture::clear() {
  checked(ftruncate(reader_.get(), 0), "cannot empty a file in memory");
  lseek(file_.get(), 0, SEEK_SET);
  fcntl(file_.get(), F_SETFL, flags_);
}

bool Capture::is_unused() const {
  return lseek(reader_.get(), 0, SEEK_END) == 0 &&
         (fcntl(file_.get(), F_GETFL) & (O_APPEND | O_NONBLOCK)) == flags_;
}

std::string Capture::text(size_t longest) const {
  const auto size = static_cast<size_t>(lseek(reader_.get(), 0, SEEK_END));
  std::string text(std::min(size, longest), '\0');
  const size_t half = text.size() / 2;
  if (text.empty()) return text;
  std::ignore = pread(reader_.get(), text.data(), half, 0);
  std::ignore =
      pread(reader_.get(), &text[half], text.size() - half, static_cast<off_t>(size - (text.size() - half)));
  if (size <= longest) return text;
  // A line that is cut would differ from run to run.
  const size_t from = std::min(text.rfind('\n', half - 1), half);
  return text.erase(from, std::min(text.find('\n', half), text.size()) - from);
}

Stage::Stage(const Setup& given, std::string_view image)
    : setup(given),
      workspace(given, image),
      saboteur(given.model, workspace),
      tree(given, saboteur),
      nothing(open_nothing()),
      input(input_of(given, image)),
      output(output_file_name, 0),
      errors("stderr", O_APPEND),
      aside_output("stdout", 0),
      aside_errors("stderr", O_APPEND) {}

void Stage::rewind_streams() {
  lseek(input.get(), 0, SEEK_SET);
  output.clear();
  errors.clear();
}

std::shared_ptr<const Process> Stage::start_tested() {
  return tree.start(setup.command, {input.get(), output.descriptor(), errors.descriptor()}, true);
}

ServiceAttempt Stage::run_aside(const Invocation& invocation, const Patience& patience) {
  constexpr size_t longest_quote = 400;
  aside_output.clear();
  aside_errors.clear();
  const auto process =
      tree.start(invocation, {nothing.get(), aside_output.descriptor(), aside_errors.descriptor()}, false);
  const bool ended = tree.run_until([&] { return process->ending.has_value(); }, patience) == Waited::done;
  tree.end(false);
  std::string says = aside_errors.text(longest_quote) + aside_output.text(longest_quote);
  if (says.empty())
    says = !ended ? "it did not end" : fmt::format("exit status {}", WEXITSTATUS(*process->ending));
  return {0, ended && process->ending == 0, aside_output.content(), says};
}

ProgramRun Stage::ending_of(const Process& first, Waited waited) {
  constexpr size_t longest_errors = 64 << 10;
  ProgramRun run{.crash = tree.take_crash(), .errors = errors.text(longest_errors)};
  if (!first.ending) {
    run.end = waited == Waited::out_of_time ? ProgramEnd::out_of_time : ProgramEnd::sleeping;
  } else if (WIFSIGNALED(*first.ending)) {
    run.end = ProgramEnd::signalled;
    run.status = WTERMSIG(*first.ending);
  } else {
    run.status = WEXITSTATUS(*first.ending);
  }
  return run;
}

}  // namespace robust::inject
