#include "injectors/inject/supervisor/call_reader.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

#include "sandbox/process_view.h"

namespace robust::inject {
namespace {

using Role = ArgumentRole;

std::uint64_t first_word_at(pid_t thread, std::uint64_t address) {
  std::uint64_t word = 0;
  read_memory(thread, address, std::as_writable_bytes(std::span(&word, 1)));
  return word;
}

bool is_stream_socket(pid_t process, int descriptor) {
  int type = 0;
  socklen_t size = sizeof type;
  getsockopt(borrow_descriptor(process, descriptor).get(), SOL_SOCKET, SO_TYPE, &type, &size);
  return type == SOCK_STREAM;
}

std::optional<Touch> on_descriptor(const ShapedCall& call, Operation operation, std::uint64_t argument,
                                   const Workspace& workspace) {
  const int descriptor = static_cast<int>(argument);
  std::string target = proc_link(call.thread, fmt::format("fd/{}", descriptor));
  constexpr std::string_view deleted = " (deleted)";
  if (target.ends_with(deleted)) target.resize(target.size() - deleted.size());
  const auto on = [&](Medium medium, std::string_view path) {
    return Touch{operation, medium, std::string(path), descriptor};
  };
  if (target.starts_with("/memfd:")) {
    if (target.ends_with(input_file_name)) return on(Medium::standard_input, stdin_path);
    if (target.ends_with(output_file_name)) return on(Medium::standard_output, stdout_path);
  }
  if (target.starts_with("pipe:")) return on(Medium::pipe, "<pipe>");
  if (target.starts_with("socket:")) {
    return is_stream_socket(call.process, descriptor) ? on(Medium::connection, "<connection>")
                                                      : on(Medium::socket, "<socket>");
  }
  if (const auto name = workspace.name_of(target)) return on(Medium::file, *name);
  return std::nullopt;
}

void refine_open(const ShapedCall& call, const std::string& path, Touch& touch) {
  std::uint64_t flags = call.argument(Role::open_flags).value_or(O_WRONLY | O_CREAT | O_TRUNC);
  if (const auto how = call.argument(Role::open_how)) flags = first_word_at(call.thread, *how);
  const bool exists = access(path.c_str(), F_OK) == 0;
  const bool creates = (flags & O_TMPFILE) == O_TMPFILE || (!exists && (flags & O_CREAT) != 0);
  touch.operation = creates ? Operation::create : exists ? Operation::open : Operation::look_up;
  if (touch.operation != Operation::open || (flags & (O_PATH | O_DIRECTORY)) != 0) return;
  touch.empties = (flags & O_TRUNC) != 0;
  touch.opens_to_read = (flags & O_ACCMODE) == O_RDONLY;
  touch.opens_to_write = !touch.opens_to_read;
}

std::optional<Touch> on_path(const ShapedCall& call, Operation operation, const Workspace& workspace) {
  const std::string path = absolute_path(call, Role::base, Role::path);
  const auto name = workspace.name_of(path);
  if (!name) {
    if (operation != Operation::execute) return std::nullopt;
    return access(path.c_str(), X_OK) == 0
               ? std::optional(Touch{operation, Medium::none, workspace.inside(path)})
               : std::nullopt;
  }
  Touch touch{operation, Medium::file, *name};
  if (operation == Operation::open) refine_open(call, path, touch);
  if (operation == Operation::execute) touch.opens_to_read = true;
  if (call.argument(Role::new_path))
    touch.new_path = workspace.name_of(absolute_path(call, Role::new_base, Role::new_path)).value_or("");
  return touch;
}

std::optional<Touch> on_nothing(const ShapedCall& call, Operation operation) {
  const auto map_flags = call.argument(Role::map_flags);
  if (map_flags && (*map_flags & (MAP_ANONYMOUS | MAP_FIXED)) != MAP_ANONYMOUS) return std::nullopt;
  if (call.argument(Role::program_break) == 0U) return std::nullopt;  // It only asks.
  auto clone_flags = call.argument(Role::clone_flags);
  if (const auto arguments = call.argument(Role::clone_args))
    clone_flags = first_word_at(call.thread, *arguments);
  return Touch{(clone_flags.value_or(0) & CLONE_THREAD) != 0 ? Operation::thread : operation};
}

}  // namespace

std::optional<std::uint64_t> ShapedCall::argument(ArgumentRole role) const {
  const auto position = position_of(shape, role);
  return position ? std::optional(call.arguments.at(*position)) : std::nullopt;
}

std::string absolute_path(const ShapedCall& call, Role base_role, Role path_role) {
  std::string path = read_string(call.thread, *call.argument(path_role));
  if (path.empty()) return path;
  if (!path.starts_with('/')) {
    const int base = static_cast<int>(call.argument(base_role).value_or(AT_FDCWD));
    path = proc_link(call.thread, base == AT_FDCWD ? "cwd" : fmt::format("fd/{}", base)) + '/' + path;
  }
  if (path.find("/.") != std::string::npos || path.find("//") != std::string::npos)
    path = std::filesystem::path(path).lexically_normal();
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

Descriptor borrow_descriptor(pid_t process, int descriptor) {
  const Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, process, 0)));
  return Descriptor(static_cast<int>(syscall(SYS_pidfd_getfd, handle.get(), descriptor, 0)));
}

std::vector<Touch> touches_of(const ShapedCall& call, const Workspace& workspace) {
  std::vector<Touch> touches;
  const auto add = [&](std::optional<Touch> touch) {
    if (!touch) return;
    touch->empties |= call.argument(Role::length) == 0U;
    touches.push_back(std::move(*touch));
  };
  const Operation operation = call.shape.operations.front();
  if (operation == Operation::read || operation == Operation::write) {
    if (const auto source = call.argument(Role::source))
      add(on_descriptor(call, Operation::read, *source, workspace));
    const auto sink = call.argument(Role::sink);
    if (sink && call.argument(Role::count) != 0U)
      add(on_descriptor(call, Operation::write, *sink, workspace));
  } else if (const auto descriptor = call.argument(Role::descriptor)) {
    add(on_descriptor(call, operation, *descriptor, workspace));
  } else {
    add(call.argument(Role::path) ? on_path(call, operation, workspace) : on_nothing(call, operation));
  }
  return touches;
}

}  // namespace robust::inject
