#include "reports/terminal_text.h"

#include <fmt/core.h>

namespace robust {

std::string terminal_text(std::string_view text) {
  std::string shown;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    shown += code < ' ' || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string(1, byte);
  }
  return shown;
}

}  // namespace robust
