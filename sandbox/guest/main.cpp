// A guest's init. It runs the job in the same sandbox as on a host, and relays its stream.
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <stdexcept>

#include "sandbox/files.h"
#include "sandbox/guest/job.h"
#include "sandbox/guest/mailbox.h"
#include "sandbox/passing.h"

namespace robust::guest {
namespace {

namespace fs = std::filesystem;
using Kind = Letter::Kind;

// The sandbox's pivot_root fails on an initramfs, but not on a second mount of it.
void mount_file_systems() {
  mkdir("/again", 0755);
  checked(mount("/", "/again", nullptr, MS_BIND, nullptr), "cannot mount the root again");
  checked(chdir("/again"), "cannot enter the new root");
  checked(mount(".", "/", nullptr, MS_MOVE, nullptr), "cannot move the root");
  checked(chroot("."), "cannot change the root");
  for (const auto& [kind, place] : {std::pair{"devtmpfs", "/dev"}, {"proc", "/proc"}, {"sysfs", "/sys"}}) {
    mkdir(place, 0755);
    checked(mount(kind, place, kind, 0, nullptr), std::string("cannot mount ") + kind);
  }
}

Descriptor open_console() {
  Descriptor console(checked(open("/dev/console", O_RDWR | O_NOCTTY | O_CLOEXEC), "cannot open the console"));
  termios modes{};
  checked(tcgetattr(console.get(), &modes), "cannot set up the console");
  cfmakeraw(&modes);
  checked(tcsetattr(console.get(), TCSANOW, &modes), "cannot set up the console");
  write_file("/proc/sys/kernel/printk", "4");  // As with `quiet`: a line for each crashed case would be slow.
  return console;
}

Descriptor open_shared_memory() {
  for (const fs::path& device : fs::directory_iterator("/sys/bus/pci/devices")) {
    if (read_file(device / "vendor") != "0x1af4\n" || read_file(device / "device") != "0x1110\n") continue;
    write_file(device / "enable", "1");
    return Descriptor(checked(open((device / "resource2").c_str(), O_RDWR | O_CLOEXEC),
                              "cannot open the memory that the host shares"));
  }
  throw std::runtime_error("the kernel does not see QEMU's PCI devices");
}

// With `robust.test_panic` on the kernel's command line, whoever connects to the abstract socket of that name
// in the sandbox gets a descriptor of /proc/sysrq-trigger. That is how the Catastrophic class is tested.
Descriptor offer_panic(pid_t program) {
  const std::string marker = "robust.test_panic";
  std::string line = " " + read_file("/proc/cmdline");
  line.back() = ' ';
  if (line.find(" " + marker + " ") == std::string::npos) return {};
  // Init has no use for its own network, so it stays in the sandbox's.
  const Descriptor network(
      open(("/proc/" + std::to_string(program) + "/ns/net").c_str(), O_RDONLY | O_CLOEXEC));
  if (setns(network.get(), CLONE_NEWNET) != 0) return {};
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  marker.copy(address.sun_path + 1, marker.size());
  checked(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address),
          "cannot offer a panic");
  checked(listen(listener.get(), 1), "cannot offer a panic");
  return listener;
}

class Init {
 public:
  explicit Init(const Job& job) : program_(job.policy, job.command, job.stream) {}

  [[noreturn]] void serve() {
    post(Kind::ready);
    while (true) {
      if (const std::optional<Letter> letter = mailboxes_.take()) {
        ring();
        obey(*letter);
        continue;
      }
      std::array<pollfd, 3> events{{{console_.get(), POLLIN},
                                    {is_open_ ? program_.descriptor() : -1, POLLIN},
                                    {panic_.get(), POLLIN}}};
      // Under emulation, a millisecond here can be many on the host.
      if (poll(events.data(), events.size(), 10) == 0) ring_if_alive();
      if (events[0].revents != 0) await_bell();
      if (events[1].revents != 0) relay();
      if (events[2].revents != 0) hand_over_panic();
    }
  }

 private:
  void ring() const { checked(write(console_.get(), &bell, 1), "cannot write to the console"); }

  void await_bell() const {
    std::array<char, 64> bells{};
    checked(read(console_.get(), bells.data(), bells.size()), "cannot read the console");
  }

  void post(Kind kind, std::string_view text = {}) {
    while (!mailboxes_.post(kind, text)) await_bell();
    ring();
  }

  // A supervisor that is stuck in the kernel, or waits for a child that is, uses no time. The host then hears
  // nothing, just as if the whole machine had stopped.
  void ring_if_alive() {
    timespec used{};
    if (!is_open_ || clock_gettime(clock_, &used) != 0) return;
    if (std::exchange(last_used_, used.tv_nsec) != used.tv_nsec) ring();
  }

  void start() {
    try {
      program_.start();
    } catch (const std::exception& error) {
      return post(Kind::failed, error.what());
    }
    is_open_ = true;
    if (const std::vector<pid_t> processes = program_.sandbox().processes(); !processes.empty()) {
      clock_getcpuclockid(processes[0], &clock_);
      panic_ = offer_panic(processes[0]);
    }
    post(Kind::ready);
  }

  void obey(const Letter& letter) {
    if (letter.kind == Kind::start) start();
    if (letter.kind == Kind::data) program_.send(std::as_bytes(std::span(letter.text)));
    if (letter.kind != Kind::finish) return;
    is_open_ = false;
    post(Kind::ended, text_of(program_.finish()));
  }

  void relay() {
    const ssize_t size = read(program_.descriptor(), buffer_.data(), buffer_.size());
    is_open_ = size > 0;
    is_open_ ? post(Kind::data, {buffer_.data(), static_cast<size_t>(size)}) : post(Kind::closed);
  }

  void hand_over_panic() const {
    const Descriptor caller(accept4(panic_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    const Descriptor trigger(open("/proc/sysrq-trigger", O_WRONLY | O_CLOEXEC));
    if (caller && trigger) send_descriptor(caller.get(), trigger.get());
  }

  LocalConnection program_;
  Descriptor console_ = open_console();
  Mailboxes mailboxes_{open_shared_memory().get(), Mailboxes::Side::guest};
  std::string buffer_ = std::string(Mailboxes::most_text, '\0');
  bool is_open_ = false;
  clockid_t clock_ = CLOCK_MONOTONIC;
  long last_used_ = 0;
  Descriptor panic_;
};

}  // namespace
}  // namespace robust::guest

int main() {
  using namespace robust::guest;
  try {
    if (getpid() != 1 || access(job_file, R_OK) != 0)
      throw std::runtime_error("this is the init of `robust run --kernel`, and runs nowhere else");
    std::signal(SIGPIPE, SIG_IGN);
    mount_file_systems();
    Init(job_from(robust::read_file(job_file))).serve();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "robust-guest: %s\n", error.what());
    tcdrain(STDERR_FILENO);
    return 2;
  }
}
