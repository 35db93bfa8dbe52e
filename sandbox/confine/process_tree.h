// The first process's descendants, as /proc shows them. Everything here runs inside.
#pragma once

#include <sys/types.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

#include "sandbox/descriptor.h"

namespace robust::confine {

template <typename Number>
Number leading_number(std::string_view text) {
  Number number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

// A file of /proc with lines like "RssAnon:   12 kB". It reads as empty if its process has gone.
class Fields {
 public:
  Fields(int folder, const char* name);

  bool has(std::string_view name) const { return text().find(name) != std::string_view::npos; }
  std::uint64_t number(std::string_view name) const;
  std::uint64_t bytes(std::string_view name) const { return number(name) * 1024; }
  std::string_view text() const { return {text_.data(), size_}; }

 private:
  std::array<char, 8192> text_;
  size_t size_;
};

class ProcessTree {
 public:
  ProcessTree();  // Opens /proc, which may be mounted over afterwards.

  Descriptor folder_of(pid_t task) const;  // Empty if it has gone.
  bool holds(pid_t task) const;

  // Valid until the next call.
  std::span<const pid_t> list() const;

  std::uint64_t count_threads() const;

  // Returns once every one is gone.
  void kill_all() const;

 private:
  Descriptor proc_;
};

}  // namespace robust::confine
