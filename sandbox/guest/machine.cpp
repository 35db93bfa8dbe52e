#include "sandbox/guest/machine.h"

#include <elf.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "sandbox/memory_file.h"
#include "sandbox/process_view.h"

namespace robust::guest {
namespace {

constexpr size_t console_room = 32 << 10;

std::string path_of(int descriptor) { return fmt::format("/proc/{}/fd/{}", getpid(), descriptor); }

std::vector<std::string> command_for(const Boot& boot, int memory) {
  const Architecture& architecture = *boot.architecture;
  // An oops panics, a panic reboots, and a reboot ends QEMU. Messages are what shows that KVM works.
  const std::string kernel_arguments =
      fmt::format("console={} {}oops=panic panic=-1 nokaslr {}", architecture.console,
                  boot.kvm ? "" : "quiet ", boot.kernel_arguments);
  std::vector<std::string> words{"qemu-system-" + architecture.processor, "-nodefaults", "-no-user-config",
                                 "-no-reboot"};
  const auto set = [&](const char* option, const std::string& value) {
    words.insert(words.end(), {option, value});
  };
  set("-machine", architecture.board);
  set("-accel", boot.kvm ? "kvm" : "tcg");
  set("-cpu", boot.kvm ? "host" : architecture.emulated_cpu);
  // The guest's clock then counts instructions, so neither emulation nor a busy host makes a case look slow.
  if (!boot.kvm) set("-icount", "shift=0");
  set("-m", std::to_string(boot.memory >> 20));
  set("-display", "none");
  set("-nic", "none");
  set("-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny");
  set("-serial", "stdio");
  set("-object", fmt::format("memory-backend-file,id=mail,share=on,size={},mem-path={}", Mailboxes::size,
                             path_of(memory)));
  set("-device", "ivshmem-plain,memdev=mail");
  set("-kernel", boot.kernel);
  set("-initrd", path_of(boot.initramfs));
  set("-append", kernel_arguments);
  return words;
}

// How long the threads of a process have been ready to run, but without a core.
std::chrono::nanoseconds time_starved(pid_t process) {
  std::chrono::nanoseconds sum{0};
  for (const pid_t thread : threads_of(process)) sum += turns_of(thread).starved;
  return sum;
}

}  // namespace

const std::vector<Architecture>& architectures() {
  static const std::vector<Architecture> all{
      {EM_X86_64, "x86_64", "pc", "max,la57=off", "ttyS0", "qemu-system-x86", 0x202, "HdrS"},
      {EM_AARCH64, "aarch64", "virt,gic-version=max", "cortex-a72", "ttyAMA0", "qemu-system-arm", 0x38,
       "ARMd"}};
  return all;
}

Machine::Machine(const Boot& boot)
    : memory_(memory_file("mail", std::string(Mailboxes::size, '\0'))),
      mailboxes_(memory_.get(), Mailboxes::Side::host) {
  auto [ours, theirs] = make_socket_pair();
  console_ = std::move(ours);
  std::promise<Descriptor> started;
  std::future<Descriptor> process = started.get_future();
  qemu_ =
      std::async(std::launch::async, [this, command = command_for(boot, memory_.get()),
                                      theirs = std::move(theirs), started = std::move(started)]() mutable {
        const Descriptor stream = std::move(theirs);
        std::promise<Descriptor> promise = std::move(started);
        return run_tool_on(stream.get(), command, [&](pid_t id) {
          process_id_ = id;
          promise.set_value(Descriptor(static_cast<int>(syscall(SYS_pidfd_open, id, 0))));
        });
      });
  try {
    process_ = process.get();
  } catch (const std::future_error&) {
    qemu_.get();  // Throws the reason.
  }
}

Machine::~Machine() { kill(); }

void Machine::kill() const { syscall(SYS_pidfd_send_signal, process_.get(), SIGKILL, nullptr, 0); }

void Machine::ring() const { ::send(console_.get(), &bell, 1, MSG_DONTWAIT | MSG_NOSIGNAL); }

// Until the next bell. A kernel that prints without end is no more alive than a silent one.
bool Machine::listen(std::chrono::milliseconds patience) {
  using namespace std::chrono_literals;
  std::array<char, 4096> block{};
  // Time is counted in steps, so that it stands still while `robust` and QEMU are stopped. Nor is it the
  // guest's fault if a busy host gives it no core.
  std::optional<std::chrono::nanoseconds> starved_at_first;
  for (std::chrono::nanoseconds waited{0}; !is_down_;) {
    if (waited > 1s) {
      const std::chrono::nanoseconds starved = time_starved(process_id_);
      if (!starved_at_first) starved_at_first = starved;
      if (std::max(waited - (starved - *starved_at_first), waited / 20) >= patience) break;
    }
    const auto before = std::chrono::steady_clock::now();
    pollfd event{console_.get(), POLLIN};
    const bool has_news = poll(&event, 1, 500) == 1;
    waited += std::min<std::chrono::nanoseconds>(std::chrono::steady_clock::now() - before, 1s);
    if (!has_news) continue;
    const ssize_t size = read(console_.get(), block.data(), block.size());
    if (size <= 0) break;
    std::string news(block.data(), static_cast<size_t>(size));
    const bool rang = std::erase(news, bell) > 0;
    std::erase(news, '\r');
    console_text_ += news;
    console_text_.erase(0, console_text_.size() - std::min(console_text_.size(), console_room));
    if (rang) return true;
  }
  if (std::exchange(is_down_, true)) return false;
  kill();
  console_text_ += qemu_.get().err;
  return false;
}

bool Machine::stirs_within(std::chrono::milliseconds patience) const {
  pollfd event{console_.get(), POLLIN};
  return poll(&event, 1, static_cast<int>(patience.count())) == 1;
}

bool Machine::post(Letter::Kind kind, std::string_view text, std::chrono::milliseconds patience) {
  while (!mailboxes_.post(kind, text)) {
    if (!listen(patience)) return false;
  }
  ring();
  return !is_down_;
}

std::optional<Letter> Machine::take(std::chrono::milliseconds patience) {
  do {
    if (std::optional<Letter> letter = is_down_ ? std::nullopt : mailboxes_.take()) {
      ring();
      return letter;
    }
  } while (listen(patience));
  return std::nullopt;
}

}  // namespace robust::guest
