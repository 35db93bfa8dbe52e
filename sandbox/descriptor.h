// Owning a file descriptor, and moving whole messages through one.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

namespace robust {

// Throws "WHAT: <text of errno>" as a std::system_error.
[[noreturn]] void throw_errno(std::string_view what);

// Passes a system call's result through, or throws if it is negative.
template <typename Result>
Result checked(Result result, std::string_view what) {
  if (result < 0) throw_errno(what);
  return result;
}

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  int release() { return std::exchange(number_, -1); }
  void close();

 private:
  int number_ = -1;
};

// Both are close-on-exec, like every descriptor that `robust` opens.
struct Pipe {
  Descriptor read;
  Descriptor write;
};
Pipe make_pipe();
std::pair<Descriptor, Descriptor> make_socket_pair();

// Each returns false, with errno set (0 at end of file), if not all the bytes could be moved.
bool write_all(int descriptor, std::span<const std::byte> bytes);
bool read_all(int descriptor, std::span<std::byte> bytes);

}  // namespace robust
