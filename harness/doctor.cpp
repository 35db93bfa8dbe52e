// `robust doctor`: what this machine allows, and how to get the rest.
#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <functional>
#include <sstream>

#include "harness/capacity.h"
#include "harness/subcommands.h"
#include "injectors/fuzz/clang.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"
#include "sandbox/elf_file.h"
#include "sandbox/features.h"
#include "sandbox/files.h"
#include "sandbox/sandbox.h"
#include "sandbox/tool.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

struct Check {
  std::string name;
  std::function<std::string()> probe;  // Says what it found, or throws what is wrong.
  std::string loss;                    // Without it. Empty if `robust` cannot do without.
  Lines remedy;
};

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string setting(const std::string& name) {
  std::string value;
  std::ifstream("/proc/sys/" + name) >> value;
  return value;
}

std::string require(bool holds, const std::string& found, const std::string& problem) {
  if (!holds) throw std::runtime_error(problem);
  return found;
}

bool is_in_chroot() {
  std::ifstream mounts("/proc/self/mounts");
  for (std::string line, device, place; std::getline(mounts, line);) {
    if (std::istringstream(line) >> device >> place && place == "/") return false;
  }
  return true;
}

Lines namespace_remedy() {
  Lines remedy;
  if (!fs::exists("/proc/self")) return {"mount /proc: mount -t proc proc /proc"};
  if (!fs::exists("/proc/self/ns/user")) return {"use a kernel built with CONFIG_USER_NS"};
  if (is_in_chroot()) remedy.emplace_back("leave the chroot, or enter it with pivot_root or systemd-nspawn");
  if (setting("kernel/apparmor_restrict_unprivileged_userns") == "1") {
    remedy.emplace_back("sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0");
    remedy.emplace_back(
        "or, for this program alone, put this in /etc/apparmor.d/robust and reload AppArmor:");
    remedy.push_back(fmt::format("  abi <abi/4.0>, profile robust \"{}\" flags=(unconfined) {{ userns, }}",
                                 fs::read_symlink("/proc/self/exe").string()));
  }
  if (setting("kernel/unprivileged_userns_clone") == "0") {
    remedy.emplace_back("sudo sysctl kernel.unprivileged_userns_clone=1");
  }
  for (const char* kind : {"user", "mnt", "pid", "net", "ipc", "uts", "cgroup"}) {
    if (setting(fmt::format("user/max_{}_namespaces", kind)) == "0") {
      remedy.push_back(fmt::format("sudo sysctl user.max_{}_namespaces=15000", kind));
    }
  }
  const bool is_unexplained = remedy.empty();
  if (is_unexplained || fs::exists("/.dockerenv")) {
    remedy.emplace_back(
        "in Docker: docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined \\");
    remedy.emplace_back("                      --security-opt systempaths=unconfined ...");
  }
  if (is_unexplained || fs::exists("/run/.containerenv")) {
    remedy.emplace_back("in Podman: podman run --security-opt unmask=ALL --security-opt label=disable ...");
  }
  if (is_unexplained)
    remedy.emplace_back("in a systemd service: RestrictNamespaces=no, ProtectKernelTunables=no");
  return remedy;
}

std::string try_sandbox() {
  Sandbox trial({.supervises = true, .adaptable = true}, {.arguments = {"/bin/sh", "-c", "echo > trial"}});
  const auto ending = trial.wait(std::chrono::minutes(1));
  const bool has_run =
      ending && std::holds_alternative<Exited>(*ending) && std::get<Exited>(*ending).status == 0;
  return require(has_run, sandbox_kind() + " with seccomp", "a trial program failed in it");
}

std::string version_of(const std::string& tool) { return first_line(run_tool({tool, "--version"}).out); }

std::string try_compiler() {
  const TemporaryFolder folder;
  write_file(folder / "trial.c", "#include <stdio.h>\nint main(void) { return 0; }\n");
  const ToolOutput compiled = run_tool({"cc", "trial.c"}, folder.path());
  return require(compiled.status == 0, version_of("cc"), first_line(compiled.err));
}

std::string try_libclang() {
  const TemporaryFolder folder;
  write_file(folder / "trial.h", "#include <stddef.h>\nsize_t strlen(const char* text);\n");
  const ToolOutput imported =
      run_tool({fs::read_symlink("/proc/self/exe"), "import", "trial.h", "--lib", "c", "-o", "trial.toml"},
               folder.path());
  return require(imported.status == 0, "available", first_line(imported.err));
}

// In Debian, libclang-19.so.19 is in libclang1-19, and its own headers are in libclang-common-19-dev.
Lines libclang_remedy() {
  constexpr std::string_view stem = "libclang-";
  const ElfFile importer = read_elf(find_own_program("robust-import").value_or("")).value_or(ElfFile{});
  for (const std::string& name : importer.needed) {
    if (!name.starts_with(stem)) continue;
    return {fmt::format("sudo apt-get install libclang1-{0} libclang-common-{0}-dev",
                        name.substr(stem.size(), name.find('.') - stem.size()))};
  }
  return {"install robust again"};
}

std::string try_cache() {
  const TemporaryFolder trial(cache_folder());
  return cache_folder();
}

std::string describe_capacity() {
  const Capacity capacity = available_capacity();
  std::string cores = counted(capacity.jobs(0), "core");
  if (std::isinf(capacity.memory)) return cores;
  return fmt::format("{} and {:.0f} MB: {} with --memory 1G", cores, capacity.memory / (1 << 20),
                     counted(capacity.jobs(1 << 30), "job"));
}

Lines ptrace_remedy() {
  const std::string scope = setting("kernel/yama/ptrace_scope");
  if (scope == "3") return {"set kernel.yama.ptrace_scope=1 in /etc/sysctl.d, and reboot"};
  if (scope == "2") return {"sudo sysctl kernel.yama.ptrace_scope=1"};
  return {"in a container: --cap-add SYS_PTRACE"};
}

std::vector<Check> checks(const std::string& machine) {
  const auto feature = [](bool (*has)()) {
    return [has] { return require(has(), "available", "not available"); };
  };
  const auto unless = [](const std::string& (*obstacle)(), const std::string& found) {
    return [=] { return require(obstacle().empty(), found, obstacle()); };
  };
  const std::string qemu = "qemu-system-" + machine;
  return {
      {"sandbox", try_sandbox, "", {"get namespaces or Landlock, as below"}},
      {"namespaces", unless(Sandbox::namespace_obstacle, "available"),
       "Landlock must do, so `run` leaves cases out, and services, --sysroot and most reproducers cannot run",
       namespace_remedy()},
      {"Landlock",
       unless(Sandbox::landlock_obstacle, fmt::format("ABI {}", landlock_version())),
       "nothing can stand in for namespaces",
       {"use Linux 5.19 or later, with landlock in lsm= on its command line",
        "in a container whose filter refuses it: --security-opt seccomp=unconfined"}},
      {"compiler", try_compiler, "", {"sudo apt-get install gcc libc6-dev"}},
      {"libclang", try_libclang, "`import` cannot run", libclang_remedy()},
      {"Clang",
       [] { return version_of(find_clang("").program); },
       "functions cannot be fuzzed",
       {"sudo apt-get install clang libclang-rt-dev"}},
      {"cache", try_cache, "", {"set XDG_CACHE_HOME to a writable folder"}},
      {"jobs", describe_capacity, "", {}},
      {"syscall dispatch",
       feature(has_syscall_user_dispatch),
       "`run` forks for every case, which is slower",
       {"use Linux 5.11 or later, on an architecture that has Syscall User Dispatch"}},
      {"seccomp notify",
       feature(has_seccomp_notification),
       "`inject` cannot run",
       {"use Linux 5.9 or later, outside any container that has a seccomp listener of its own"}},
      {"ptrace", feature(has_ptrace), "`fuzz` and `inject` cannot watch a program", ptrace_remedy()},
      {"QEMU",
       [qemu] { return version_of(qemu); },
       "other kernels cannot be booted",
       {machine == "x86_64" ? "sudo apt-get install qemu-system-x86"
                            : "sudo apt-get install qemu-system-arm"}},
      {"KVM",
       feature(has_kvm),
       "other kernels are emulated, which is slower",
       {fs::exists("/dev/kvm") ? "sudo usermod -aG kvm $USER, and log in again"
                               : "turn on (nested) virtualisation; in a container: --device /dev/kvm"}},
  };
}

// Returns whether `robust` can work.
bool report(const Check& check) {
  try {
    fmt::print("ok       {:<17} {}\n", check.name, terminal_text(check.probe()));
    return true;
  } catch (const std::exception& error) {
    const bool is_needed = check.loss.empty();
    fmt::print("{:<8} {:<17} {}{}\n", is_needed ? "FAILED" : "missing", check.name,
               terminal_text(error.what()), is_needed ? "" : ": " + check.loss);
    for (const std::string& line : check.remedy) fmt::print("{:<26} > {}\n", "", terminal_text(line));
    return !is_needed;
  }
}

int examine() {
  utsname system{};
  uname(&system);
  fmt::print("Linux {} on {}, as {}\n\n", terminal_text(system.release), system.machine,
             geteuid() == 0 ? "root" : "an ordinary user");
  bool can_work = true;
  for (const Check& check : checks(system.machine)) can_work = report(check) && can_work;
  fmt::print("\n{}\n",
             can_work ? "robust can run here." : "robust cannot run here until what FAILED is mended.");
  return can_work ? 0 : 2;
}

}  // namespace

Action declare_doctor(Options&) { return examine; }

}  // namespace robust
