#include "injectors/calls/loaded_code.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "sandbox/files.h"
#include "sandbox/symbols.h"
#include "sandbox/system_root.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

fs::path on_host(const fs::path& inside, const Policy& policy) {
  for (const Visible& visible : policy.visible) {
    const fs::path below = inside.lexically_relative(visible.inside);
    if (below == ".") return visible.host;
    if (!below.empty() && *below.begin() != "..") return visible.host / below;
  }
  return policy.system_root / inside.relative_path();
}

bool is_libc(const LoadedCode::Object& object) {
  const std::string name = object.inside.filename();
  return name.starts_with("libc.so") || name.starts_with("libc-") || name.starts_with("ld-musl");
}

// musl keeps its version nowhere but in a string of its own, of digits and dots, which its loader prints.
std::string musl_version(const std::string& file) {
  for (size_t at = file.find(std::string("\0001.", 3)); at != std::string::npos;
       at = file.find(std::string("\0001.", 3), at + 1)) {
    const std::string word = file.c_str() + at + 1;
    if (word.size() >= 5 && std::ranges::count(word.substr(0, 6), '.') == 2 &&
        word.find_first_not_of("0123456789.") >= 5)
      return " " + word;
  }
  return "";
}

}  // namespace

LoadedCode::LoadedCode(const Greeting& greeting, const Launch& launch) {
  std::istringstream lines(greeting.maps);
  for (std::string line; std::getline(lines, line);) {
    const size_t slash = line.find('/');
    if (slash == std::string::npos || line.ends_with("(deleted)")) continue;
    const fs::path inside = line.substr(slash);
    if (inside == launch.command.arguments[0]) continue;
    size_t dash = 0;
    const std::uint64_t start = std::stoull(line, &dash, 16);
    if (libraries_.empty() || libraries_.back().inside != inside)
      libraries_.push_back({inside, on_host(inside, launch.policy), start});
    libraries_.back().end = std::stoull(line.substr(dash + 1), nullptr, 16);
  }
  std::ranges::stable_partition(libraries_, is_libc);
  libc_name_ = "glibc " + greeting.glibc;
  if (!greeting.glibc.empty()) return;
  const std::string file = libraries_.empty() ? "" : read_file(libraries_[0].host);
  libc_name_ = file.find("musl libc") != std::string::npos ? "musl" + musl_version(file) : "unknown";
}

void LoadedCode::check_origin(const OtherSystem& system, const fs::path& preload) const {
  if (libraries_.empty() || !is_libc(libraries_[0]))
    throw std::runtime_error("the runner loaded no shared C library, so not that of " +
                             system.folder.string());
  for (const Object& object : libraries_) {
    if (is_below(object.host, system.folder) || object.host == preload) continue;
    if (is_libc(object) || fs::exists(system.stage / "lib" / object.inside.filename())) {
      throw std::runtime_error(fmt::format("the runner loaded {}, and not the one in {}",
                                           object.host.string(), system.folder.string()));
    }
  }
}

CrashSite LoadedCode::site_of(std::uint64_t instruction) const {
  for (const Object& object : libraries_) {
    if (instruction < object.start || instruction >= object.end) continue;
    const std::uint64_t offset = instruction - object.start;
    return {find_place(object.host, offset).function,
            fmt::format("{}+{:#x}", object.inside.filename().string(), offset),
            is_libc(object) || object.inside.filename().string().starts_with("libm.so")};
  }
  return {};
}

}  // namespace robust
