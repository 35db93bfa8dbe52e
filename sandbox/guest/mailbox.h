// How the host and a guest's init talk. A distribution's kernel has virtio only as modules, and a serial port
// is slow, so letters lie in the memory of a PCI device that needs no driver. Whoever fills or empties a
// mailbox then sends the other side a `bell` over the console.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace robust::guest {

inline constexpr char bell = '\x06';

struct Letter {
  enum class Kind : std::uint8_t {
    none,
    data,
    start,   // To the guest, which answers `ready` or `failed`.
    finish,  // To the guest, which answers `ended`.
    ready,   // Also once it has booted.
    failed,  // With the reason.
    closed,  // The program's end of the stream.
    ended,   // With a Departure.
  };

  Kind kind = Kind::none;
  std::string text;
};

class Mailboxes {
 public:
  static constexpr size_t size = 2 << 20;  // Of the shared memory.
  static constexpr size_t most_text = size / 2 - 64;
  enum class Side : std::uint8_t { host, guest };

  Mailboxes(int memory, Side side);

  bool post(Letter::Kind kind, std::string_view text);  // False while the last letter has not been taken.
  std::optional<Letter> take();

 private:
  using Word = volatile std::uint64_t;

  std::unique_ptr<void, void (*)(void*)> mapping_;
  Word* in_;  // The first word holds the kind and the size, or 0.
  Word* out_;
};

}  // namespace robust::guest
