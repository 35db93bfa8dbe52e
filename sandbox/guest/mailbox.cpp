#include "sandbox/guest/mailbox.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "sandbox/descriptor.h"

// To the guest this is device memory, which on AArch64 takes only aligned accesses: hence no memcpy there.
namespace robust::guest {
namespace {

constexpr size_t word_size = sizeof(std::uint64_t);

void* map_shared(int memory) {
  void* start = mmap(nullptr, Mailboxes::size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  if (start == MAP_FAILED) throw_errno("cannot map the memory that host and guest share");
  return start;
}

}  // namespace

Mailboxes::Mailboxes(int memory, Side side)
    : mapping_(map_shared(memory), [](void* start) { munmap(start, size); }),
      in_(static_cast<Word*>(mapping_.get())),
      out_(in_ + size / 2 / word_size) {
  if (side == Side::guest) std::swap(in_, out_);
}

bool Mailboxes::post(Letter::Kind kind, std::string_view text) {
  if (out_[0] != 0) return false;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  text = text.substr(0, most_text);
  for (size_t at = 0; at < text.size(); at += word_size) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + at, std::min(word_size, text.size() - at));
    out_[1 + at / word_size] = word;
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
  out_[0] = text.size() << 8 | static_cast<std::uint8_t>(kind);
  return true;
}

std::optional<Letter> Mailboxes::take() {
  const std::uint64_t header = in_[0];
  if (header == 0) return std::nullopt;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  // A kernel that is going wrong may write anything here.
  Letter letter{static_cast<Letter::Kind>(header & 0xff),
                std::string(std::min(header >> 8, most_text), '\0')};
  for (size_t at = 0; at < letter.text.size(); at += word_size) {
    const std::uint64_t word = in_[1 + at / word_size];
    std::memcpy(letter.text.data() + at, &word, std::min(word_size, letter.text.size() - at));
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
  in_[0] = 0;
  return letter;
}

}  // namespace robust::guest
