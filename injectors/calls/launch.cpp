#include "injectors/calls/launch.h"

#include <stdexcept>

#include "sandbox/program.h"
#include "sandbox/system_root.h"

namespace robust {

Launch launch_of(const std::filesystem::path& runner, const Toolchain& toolchain,
                 std::span<const std::filesystem::path> readable, std::uint64_t memory,
                 std::chrono::milliseconds timeout) {
  // The same path everywhere, because its length would shift the stack.
  const std::filesystem::path inside = "/robust/runner";
  const OtherSystem system = toolchain.system.value_or(OtherSystem{.root = "/"});
  Launch launch{.policy = {.system_root = system.root,
                           .visible = library_files(runner, system.root),
                           .limits = {.memory = memory, .address_space = memory},
                           .supervises = true,
                           .adaptable = true},
                .command = {.arguments = {inside}, .environment = toolchain.environment},
                .timeout = timeout};
  std::vector<Visible>& visible = launch.policy.visible;
  std::erase_if(visible, [&](const Visible& path) { return std::filesystem::equivalent(path.host, runner); });
  // The stage holds links, which lead to files that are shown too.
  std::erase_if(visible,
                [&](const Visible& path) { return toolchain.system && is_below(path.host, system.stage); });
  for (const std::filesystem::path& path : system.visible) visible.push_back({path, path});
  launch.command.environment.insert(launch.command.environment.end(), system.environment.begin(),
                                    system.environment.end());
  visible.push_back({runner, inside});
  for (const std::filesystem::path& path : readable) visible.push_back({path, path});
  if (toolchain.preload.empty()) return launch;

  for (const Visible& needed : library_files(toolchain.preload, system.root)) visible.push_back(needed);
  if (!read_elf(toolchain.preload))
    throw std::runtime_error(toolchain.preload.string() + " is not a shared library");
  // The loader splits LD_PRELOAD at blanks and colons, and has no way to quote them.
  const bool is_plain = toolchain.preload.string().find_first_of(" :") == std::string::npos;
  if (!is_plain) visible.push_back({toolchain.preload, "/robust/preload.so"});
  launch.command.environment.push_back("LD_PRELOAD=" +
                                       (is_plain ? toolchain.preload.string() : "/robust/preload.so"));
  return launch;
}

void use_guest(Launch& launch, const Toolchain& toolchain, const std::filesystem::path& kernel,
               const std::string& kernel_arguments) {
  // What cases start, and what a C library opens as it runs.
  GuestOptions options{
      kernel,
      kernel_arguments,
      {"/bin/sh", "/bin/true", "/bin/false", "/bin/cat", "/bin/echo", "/bin/sleep", "/usr/bin/env",
       "/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8", "/etc/ld.so.cache", "/etc/services",
       "/etc/protocols", "/etc/rpc", "gconv", "libgcc_s.so.1", "libnss_files.so.2"},
      std::chrono::seconds(30) + 2 * launch.timeout};
  if (is_in_system_folder(toolchain.preload)) options.system_files.push_back(toolchain.preload);
  launch.guest = std::make_shared<Guest>(options, launch.policy, launch.command, CHANNEL);
}

}  // namespace robust
