#include "sandbox/tool.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/version.hpp>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

// Boost 1.81 uses these two without including them.
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>

#define BOOST_PROCESS_USE_STD_FS
#include <boost/asio/io_context.hpp>
#include <boost/process/v2/process.hpp>

#include "sandbox/memory_file.h"

namespace robust {
namespace {

namespace process = boost::process::v2;

// Runs between fork and exec.
struct CleanStart {
  std::array<int, 3> streams;
  const char* folder;
  pid_t parent = getpid();

  template <typename Launcher, typename Path>
  boost::system::error_code on_exec_setup(Launcher&, const Path&, const char* const*&) const {
    // The signal comes when the starting thread ends, and that thread waits for the tool.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(127);
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    bool ready = folder[0] == '\0' || chdir(folder) == 0;
    std::array<int, 3> copies{};
    for (size_t i = 0; i < 3; ++i) copies[i] = fcntl(streams[i], F_DUPFD_CLOEXEC, 3);
    for (size_t i = 0; i < 3; ++i) ready = ready && dup2(copies[i], static_cast<int>(i)) >= 0;
    if (!ready) return {errno, boost::system::system_category()};
    close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
    return {};
  }

  // Boost would call exit(), which flushes the parent's buffers a second time.
  template <typename... Any>  // Boost 1.81 looks for this with other arguments than it passes.
  void on_exec_error(const Any&...) const {
    _exit(127);
  }
};

// Output goes to memory files, not pipes, so a daemon that the tool leaves behind cannot hold us up.
Descriptor make_capture() {
  Descriptor file = memory_file("output");
  checked(fcntl(file.get(), F_SETFL, O_APPEND), "cannot make a file in memory");
  return file;
}

std::string captured(const Descriptor& file) {
  std::string text(static_cast<size_t>(checked(lseek(file.get(), 0, SEEK_END), "cannot read output")), '\0');
  lseek(file.get(), 0, SEEK_SET);
  if (!read_all(file.get(), std::as_writable_bytes(std::span(text)))) throw_errno("cannot read output");
  return text;
}

ToolOutput run_with(int in, int out, const std::vector<std::string>& command,
                    const std::filesystem::path& folder, const std::function<void(pid_t)>& started) {
  const std::filesystem::path program = find_program(command.at(0));
  const Descriptor err = make_capture();
  if (!folder.empty()) checked(access(folder.c_str(), X_OK), "cannot enter " + folder.string());

  boost::asio::io_context context;
  boost::system::error_code error;
  const std::vector<std::string> arguments(command.begin() + 1, command.end());
  process::process tool = process::default_process_launcher()(
      context.get_executor(), error, program, arguments, CleanStart{{in, out, err.get()}, folder.c_str()});
  if (!error) started(tool.id());
  if (!error) tool.wait(error);
  if (error) throw std::runtime_error("cannot run " + program.string() + ": " + error.message());

  const int status = tool.native_exit_code();
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), "", captured(err)};
}

}  // namespace

bool is_program(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::filesystem::path find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (is_program(name)) return std::filesystem::absolute(name);
    if (access(name.c_str(), F_OK) != 0) throw_errno("cannot run " + name);
    throw std::runtime_error("cannot run " + name + ": it is not an executable file");
  }
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/usr/local/bin:/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto candidate = std::filesystem::path(folder) / name;
    if (is_program(candidate)) return std::filesystem::absolute(candidate);
  }
  throw std::runtime_error("cannot find the program \"" + name + "\" on PATH");
}

std::optional<std::filesystem::path> find_own_program(const std::string& name) {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const std::filesystem::path& path : {folder / name, folder / INSTALLED_PROGRAMS / name}) {
    if (is_program(path)) return path;
  }
  return std::nullopt;
}

ToolOutput run_tool(const std::vector<std::string>& command, const std::filesystem::path& folder) {
  const Descriptor in(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null"));
  const Descriptor out = make_capture();
  ToolOutput output = run_with(in.get(), out.get(), command, folder, [](pid_t) {});
  output.out = captured(out);
  return output;
}

ToolOutput run_tool_on(int stream, const std::vector<std::string>& command,
                       const std::function<void(pid_t)>& started) {
  return run_with(stream, stream, command, {}, started);
}

}  // namespace robust

// The library's compiled part, which Boost ships as source before 1.86.
#if BOOST_VERSION < 108600 && !defined(BOOST_PROCESS_V2_HEADER_ONLY)
#include <boost/process/v2/src.hpp>
#endif
