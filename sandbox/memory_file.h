// A file that has no name, and lies in memory.
#pragma once

#include <sys/mman.h>

#include <span>
#include <string_view>

#include "sandbox/descriptor.h"

namespace robust {

// `label` shows in /proc. The offset is left at the end of `content`.
inline Descriptor memory_file(const char* label, std::string_view content = {}) {
  Descriptor file(checked(memfd_create(label, MFD_CLOEXEC), "cannot make a file in memory"));
  if (!write_all(file.get(), std::as_bytes(std::span(content)))) throw_errno("cannot fill a file in memory");
  return file;
}

}  // namespace robust
