#include "sandbox/descriptor.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>
#include <system_error>

namespace robust {
namespace {

template <typename Byte, typename Transfer>
bool transfer_all(int descriptor, std::span<Byte> bytes, Transfer transfer) {
  while (!bytes.empty()) {
    errno = 0;
    const ssize_t moved = transfer(descriptor, bytes.data(), bytes.size());
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes = bytes.subspan(static_cast<size_t>(moved));
  }
  return true;
}

}  // namespace

void throw_errno(std::string_view what) {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), std::string(what));
}

void Descriptor::close() {
  if (number_ >= 0) ::close(release());
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::pair<Descriptor, Descriptor> make_socket_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "cannot make a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool write_all(int descriptor, std::span<const std::byte> bytes) {
  return transfer_all(descriptor, bytes, ::write);
}

bool read_all(int descriptor, std::span<std::byte> bytes) { return transfer_all(descriptor, bytes, ::read); }

}  // namespace robust
