// One boot of a guest under QEMU, and the letters to and from its init.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/descriptor.h"
#include "sandbox/guest/mailbox.h"
#include "sandbox/tool.h"

namespace robust::guest {

struct Architecture {
  unsigned elf_machine;
  std::string processor;  // As in qemu-system-x86_64.
  std::string board;
  std::string emulated_cpu;
  std::string console;
  std::string package;  // Debian's, for QEMU.
  size_t signature_at;  // In a kernel's image.
  std::string signature;
};

const std::vector<Architecture>& architectures();

struct Boot {
  const Architecture* architecture = nullptr;
  std::filesystem::path kernel;
  std::string kernel_arguments;
  int initramfs = -1;
  std::uint64_t memory = 0;
  bool kvm = false;
};

class Machine {
 public:
  explicit Machine(const Boot& boot);
  ~Machine();

  // These give up once QEMU has ended, or has been silent for `patience`. The machine is then down for good.
  bool post(Letter::Kind kind, std::string_view text, std::chrono::milliseconds patience);
  std::optional<Letter> take(std::chrono::milliseconds patience);

  bool stirs_within(std::chrono::milliseconds patience) const;  // Whether it prints anything, or ends.
  bool is_down() const { return is_down_; }
  // The end of the console, and then anything that QEMU said. Only once it is down.
  const std::string& last_words() const { return console_text_; }
  void kill() const;  // Safe from any thread.

 private:
  bool listen(std::chrono::milliseconds patience);
  void ring() const;

  Descriptor memory_;
  Mailboxes mailboxes_;
  Descriptor console_;
  Descriptor process_;
  pid_t process_id_ = 0;
  std::future<ToolOutput> qemu_;
  std::string console_text_;
  bool is_down_ = false;
};

}  // namespace robust::guest
