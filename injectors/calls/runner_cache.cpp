#include "injectors/calls/runner_cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "sandbox/descriptor.h"
#include "sandbox/files.h"
#include "sandbox/tool.h"
#include "typevalues/random.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

constexpr size_t kept_runners = 32;

// The change time moves with every write or replacement, and nobody can set it back.
std::string stamp_of(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "absent";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

std::uint64_t digest_of(const std::vector<fs::path>& files, std::uint64_t digest) {
  for (const fs::path& file : files) digest = hash_of(read_file(file), digest);
  return digest;
}

// A line for each entry: its section, key and value, with tabs between.
std::string manifest_of(const BuiltRunner& built) {
  std::string text;
  const auto write = [&](const char* section, const auto& entries) {
    for (const auto& [key, value] : entries) text += fmt::format("{}\t{}\t{}\n", section, key, value);
  };
  write("contract", built.index.contracts);
  write("type", built.index.types);
  write("constant", built.index.constants);
  write("left out", built.left_out);
  // A header or library that appears later changes its folder.
  std::map<std::string, std::string> stamps;
  for (const std::string& input : built.inputs) {
    stamps[input] = stamp_of(input);
    if (input.starts_with("/usr/"))
      stamps[fs::path(input).parent_path()] = stamp_of(fs::path(input).parent_path());
  }
  write("input", stamps);
  return text;
}

std::optional<BuiltRunner> usable_entry(const fs::path& entry, std::span<const Contract> contracts) {
  if (!fs::exists(entry / "manifest") || !fs::exists(entry / "runner")) return std::nullopt;
  BuiltRunner built{.program = entry / "runner"};
  std::istringstream lines(read_file(entry / "manifest"));
  for (std::string section, key, value;
       std::getline(lines, section, '\t') && std::getline(lines, key, '\t') && std::getline(lines, value);) {
    const auto number = static_cast<std::uint32_t>(std::strtoul(value.c_str(), nullptr, 10));
    if (section == "contract") built.index.contracts[key] = number;
    if (section == "type") built.index.types[key] = number;
    if (section == "constant") built.index.constants[key] = number;
    if (section == "left out") built.left_out[key] = value;
    if (section == "input" && stamp_of(key) != value) return std::nullopt;
  }
  const auto is_there = [&](const Contract& contract) {
    return built.index.contracts.contains(contract.name());
  };
  if (!std::ranges::all_of(contracts, is_there)) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), read_only);
  return built;
}

// A build holds a lock on its folder, so one that is unlocked and has no manifest was killed.
Descriptor lock_of(const fs::path& folder) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock && flock(lock.get(), LOCK_EX | LOCK_NB) != 0) lock.close();
  return lock;
}

void evict(const fs::path& cache) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> entries;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache))
    entries.emplace(entry.last_write_time(gone), entry.path());
  size_t newer = 0;
  for (const auto& [time, entry] : entries) {
    const auto age = fs::file_time_type::clock::now() - time;
    const bool is_finished = fs::exists(entry / "manifest", gone);
    // One that was used today may belong to a run that is still going.
    if (is_finished ? ++newer > kept_runners && age > std::chrono::hours(24)
                    : age > std::chrono::seconds(5) && lock_of(entry)) {
      fs::remove_all(entry, gone);
    }
  }
}

}  // namespace

std::uint64_t suite_digest(const Suite& suite) { return digest_of(suite.files(), 0); }

BuiltRunner cached_runner(const Suite& suite, std::span<const Contract> contracts, Toolchain toolchain,
                          const fs::path& data, unsigned jobs, const Building& building) {
  const fs::path core = data / "injectors/calls/c";
  try {
    toolchain.compiler[0] = find_program(toolchain.compiler[0]);
  } catch (const std::runtime_error&) {
    throw std::runtime_error(fmt::format(
        "the C compiler \"{}\" is missing: install gcc, or name another with --cc", toolchain.compiler[0]));
  }
  if (toolchain.system)
    toolchain.cflags.insert(toolchain.cflags.begin(), "@" + (toolchain.system->stage / "flags").string());
  const std::string tools =
      fmt::format("{}\n{}\n{}\n{}\n{}", stamp_of("/proc/self/exe"), stamp_of(toolchain.compiler[0]),
                  fmt::join(toolchain.compiler, "\t"), fmt::join(toolchain.cflags, "\t"),
                  fmt::join(toolchain.ldflags, "\t"));
  const std::string key = fmt::format(
      "{:016x}-",
      digest_of(files_in(core, ".c"), digest_of(files_in(core, ".h"), hash_of(tools, suite_digest(suite)))));

  const fs::path cache = cache_folder() / "runners";
  fs::create_directories(cache);
  for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
    if (!entry.path().filename().string().starts_with(key)) continue;
    if (std::optional<BuiltRunner> built = usable_entry(entry.path(), contracts)) return *std::move(built);
  }

  evict(cache);
  const TemporaryFolder folder(cache);
  const Descriptor lock = lock_of(folder.path());
  BuiltRunner built =
      build_runner(contracts, suite.support(), toolchain, core, folder.path(), jobs, building);
  for (const char* extension : {".c", ".o", ".d"}) {
    for (const fs::path& file : files_in(folder.path(), extension)) fs::remove(file);
  }
  write_file(folder / "manifest", manifest_of(built));
  const fs::path entry = cache / (key + folder.path().filename().string());
  fs::permissions(built.program, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  fs::rename(folder.path(), entry);
  built.program = entry / "runner";
  return built;
}

}  // namespace robust
