#include "sandbox/guest/guest.h"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <stdexcept>

#include "sandbox/elf_file.h"
#include "sandbox/files.h"
#include "sandbox/guest/initramfs.h"
#include "sandbox/guest/machine.h"
#include "sandbox/memory_file.h"
#include "sandbox/tool.h"

namespace robust {

struct Guest::State {
  guest::Boot boot;
  Descriptor initramfs;
  std::chrono::milliseconds patience{0};
  std::atomic<bool> has_booted = false;
  std::atomic<bool> kvm = false;  // Until a first boot with it fails.
};

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using guest::Architecture;
using guest::Letter;
using guest::Machine;
using Kind = Letter::Kind;

constexpr auto trial_patience = 5s;
constexpr auto boot_patience = 180s;

class GuestConnection : public Connection {
 public:
  explicit GuestConnection(Guest::State& guest) : guest_(guest) {}

  void start() override {
    if (!machine_ || machine_->is_down()) boot();
    received_.clear();
    is_closed_ = false;
    machine_->post(Kind::start, "", guest_.patience);
    const std::optional<Letter> answer = machine_->take(guest_.patience);
    if (answer && answer->kind == Kind::failed) throw std::runtime_error("in the guest, " + answer->text);
  }

  bool send(std::span<const std::byte> bytes) override {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    for (size_t at = 0; at < text.size(); at += guest::Mailboxes::most_text) {
      if (!machine_->post(Kind::data, text.substr(at), guest_.patience)) return false;
    }
    return true;
  }

  // The guest's own patience holds, since its clock is not ours.
  bool await(std::chrono::milliseconds /*patience*/) override { return gather(1); }

  bool receive(std::span<std::byte> bytes) override {
    if (!gather(bytes.size())) return false;
    std::ranges::copy(std::as_bytes(std::span(received_).first(bytes.size())), bytes.begin());
    received_.erase(0, bytes.size());
    return true;
  }

  Departure finish() override {
    machine_->post(Kind::finish, "", guest_.patience);
    while (const std::optional<Letter> letter = machine_->take(guest_.patience)) {
      if (letter->kind == Kind::ended) return guest::departure_from(letter->text);
    }
    return {.machine_down = true, .said = machine_->last_words()};
  }

  void kill() override {
    const std::scoped_lock lock(mutex_);
    killed_ = true;
    if (machine_) machine_->kill();
  }

 private:
  bool gather(size_t size) {
    while (received_.size() < size && !is_closed_) {
      const std::optional<Letter> letter = machine_->take(guest_.patience);
      is_closed_ = !letter || letter->kind != Kind::data;
      if (!is_closed_) received_ += letter->text;
    }
    return received_.size() >= size;
  }

  bool try_boot(bool is_trial) {
    guest::Boot boot = guest_.boot;
    boot.kvm = guest_.kvm;
    {
      const std::scoped_lock lock(mutex_);
      if (killed_) throw std::runtime_error("the run was stopped");
      machine_.emplace(boot);
    }
    if ((is_trial && !machine_->stirs_within(trial_patience)) || !machine_->take(boot_patience)) return false;
    return guest_.has_booted = true;
  }

  // Inside another virtual machine, /dev/kvm may be there and yet not work.
  void boot() {
    if (guest_.kvm && !guest_.has_booted) {
      if (try_boot(true)) return;
      guest_.kvm = false;
    }
    if (try_boot(false)) return;
    throw std::runtime_error(fmt::format("{} does not boot: {}", guest_.boot.kernel.string(),
                                         telling_line(machine_->last_words())));
  }

  Guest::State& guest_;
  std::mutex mutex_;
  bool killed_ = false;
  std::optional<Machine> machine_;
  std::string received_;
  bool is_closed_ = false;
};

const Architecture& architecture_of(const Policy& policy, const Command& command) {
  const auto program = std::ranges::find(policy.visible, fs::path(command.arguments.at(0)), &Visible::inside);
  const std::optional<ElfFile> elf = program != policy.visible.end() ? read_elf(program->host) : std::nullopt;
  for (const Architecture& architecture : guest::architectures()) {
    if (elf && elf->machine == architecture.elf_machine) return architecture;
  }
  throw std::runtime_error("a guest runs only x86-64 and AArch64 programs");
}

// Images may be compressed or plain ELF, so only a sure mismatch is refused.
void check_kernel(const fs::path& kernel, const Architecture& wanted) {
  const std::string image = read_file(kernel);
  for (const Architecture& other : guest::architectures()) {
    if (&other == &wanted || image.size() < other.signature_at ||
        !std::string_view(image).substr(other.signature_at).starts_with(other.signature)) {
      continue;
    }
    throw std::runtime_error(fmt::format(
        "{} is a kernel for {}, and the runner is for {}: name that system with --cc and --sysroot",
        kernel.string(), other.processor, wanted.processor));
  }
}

fs::path init_for(const Architecture& architecture) {
  const std::string name = "robust-guest-" + architecture.processor;
  if (const std::optional<fs::path> init = find_own_program(name)) return *init;
  throw std::runtime_error(
      fmt::format("the guest's init, {}, is missing: build it with scripts/guest-init", name));
}

}  // namespace

Guest::Guest(const GuestOptions& options, const Policy& policy, const Command& command, int stream)
    : state_(std::make_unique<State>()) {
  const Architecture& architecture = architecture_of(policy, command);
  check_kernel(options.kernel, architecture);
  try {
    find_program("qemu-system-" + architecture.processor);
  } catch (const std::runtime_error&) {
    throw std::runtime_error("--kernel needs QEMU: install " + architecture.package);
  }
  const std::string archive = guest::make_initramfs(init_for(architecture), {policy, command, stream},
                                                    options.system_files, architecture.processor);
  state_->initramfs = memory_file("initramfs", archive);
  // The sandbox's limit must be what a case meets first. The archive is there twice while it is unpacked.
  const std::uint64_t memory = policy.limits.memory + 2 * archive.size() + (384 << 20);
  state_->boot = {&architecture, fs::absolute(options.kernel), options.kernel_arguments,
                  state_->initramfs.get(), memory};
  state_->patience = options.patience;
  utsname host{};
  uname(&host);
  state_->kvm = architecture.processor == host.machine && access("/dev/kvm", R_OK | W_OK) == 0;
}

Guest::~Guest() = default;

std::unique_ptr<Connection> Guest::connect() const { return std::make_unique<GuestConnection>(*state_); }

std::string telling_line(const std::string& console) {
  for (const char* sign : {"robust-guest: ", "kernel BUG", "BUG: ", "Unable to handle", "general protection",
                           "Oops", "Kernel panic", "qemu-system-", "qemu: "}) {
    if (const size_t at = console.find(sign); at != std::string::npos)
      return console.substr(at, console.find('\n', at) - at);
  }
  return "it stopped answering";
}

}  // namespace robust
