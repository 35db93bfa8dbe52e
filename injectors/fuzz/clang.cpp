#include "injectors/fuzz/clang.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <optional>
#include <stdexcept>

#include "injectors/calls/diagnostics.h"
#include "sandbox/files.h"
#include "sandbox/program.h"
#include "sandbox/tool.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

// Its name has the architecture in it, unless its folder's has.
fs::path runtime_library(const std::string& clang, const std::string& name) {
  utsname machine{};
  uname(&machine);
  for (const std::string& ending : {fmt::format("-{}.a", machine.machine), std::string(".a")}) {
    fs::path path = linked_file(clang, fmt::format("libclang_rt.{}{}", name, ending));
    if (!path.empty()) return path;
  }
  return {};
}

std::optional<std::string> on_path(const std::string& name) {
  try {
    return find_program(name);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void look_at(const fs::path& library, Instrumentation& found) {
  const std::string content = read_file(library);
  const auto names = [&](std::string_view symbol) { return content.find(symbol) != std::string::npos; };
  const bool counts_edges = names("__sanitizer_cov_8bit_counters_init");
  const char* unusable = names("__msan_init")                                 ? "MemorySanitizer"
                         : names("__tsan_init")                               ? "ThreadSanitizer"
                         : names("__hwasan_init")                             ? "HWAddressSanitizer"
                         : names("__sanitizer_cov_trace_pc") && !counts_edges ? "-fsanitize-coverage=trace-pc"
                                                                              : nullptr;
  if (unusable != nullptr) {
    throw std::runtime_error(
        fmt::format("{} is built with {}, which cannot be used here: build it with Clang's "
                    "-fsanitize=fuzzer-no-link,address,undefined, or with no instrumentation",
                    library.string(), unusable));
  }
  found.counts_edges |= counts_edges;
  found.checks_addresses |= names("__asan_init");
  found.checks_behaviour |= names("__ubsan_handle_");
  for (const std::string& needed : read_elf(library).value_or(ElfFile{}).needed) {
    if (needed.starts_with("libasan.so") || (needed.starts_with("libubsan.so") && found.gcc_runtime.empty()))
      found.gcc_runtime = needed;
  }
}

}  // namespace

Clang find_clang(const std::string& named) {
  constexpr int newest = 40;
  constexpr int oldest = 12;  // The first with LLVMFuzzerRunDriver.
  std::vector<std::string> names{named};
  if (named.empty()) {
    names.clear();
    for (int version = newest; version >= oldest; --version)
      names.push_back(fmt::format("clang-{}", version));
    names.emplace_back("clang");
  }
  std::string incomplete;
  for (const std::string& name : names) {
    const std::optional<std::string> program = named.empty() ? on_path(name) : find_program(name).string();
    if (!program) continue;
    const fs::path libfuzzer = runtime_library(*program, "fuzzer_no_main");
    if (!libfuzzer.empty()) return {*program, libfuzzer, runtime_library(*program, "fuzzer_interceptors")};
    if (incomplete.empty()) incomplete = name;
  }
  if (incomplete.empty()) {
    throw std::runtime_error(
        "this needs Clang and its libFuzzer: install clang and libclang-rt-dev (compiler-rt on Fedora), or "
        "name one with --cc");
  }
  throw std::runtime_error(
      fmt::format("{} has no libFuzzer: install libclang-rt{}-dev (compiler-rt on Fedora), or name another "
                  "Clang with --cc",
                  incomplete, incomplete.starts_with("clang-") ? incomplete.substr(5) : ""));
}

Instrumentation instrumentation_of(std::span<const fs::path> libraries) {
  Instrumentation found;
  for (const fs::path& library : libraries) {
    look_at(library, found);
    if (!read_elf(library)) continue;
    for (const Visible& needed : library_files(library)) {
      if (fs::is_regular_file(needed.host) && !fs::equivalent(needed.host, library))
        look_at(needed.host, found);
    }
  }
  return found;
}

std::vector<std::string> sanitizer_words(const Instrumentation& instrumentation) {
  if (!instrumentation.gcc_runtime.empty())
    return {"-Wl,--no-as-needed", "-l:" + instrumentation.gcc_runtime};
  if (!instrumentation.is_sanitized()) return {};
  // AddressSanitizer's run time holds the other's. The part for C++ is for a library that is written in it.
  return {instrumentation.checks_addresses ? "-fsanitize=address" : "-fsanitize=undefined",
          "-fsanitize-link-c++-runtime", "-lstdc++"};
}

fs::path linked_file(const std::string& compiler, const std::string& name) {
  const std::string said = run_tool({compiler, "-print-file-name=" + name}).out;
  const fs::path path = said.substr(0, said.find('\n'));
  return path.is_absolute() && fs::exists(path) ? path : fs::path();
}

void build_as(const fs::path& output, std::vector<std::string> command, const std::string& what) {
  fs::create_directories(output.parent_path());
  const TemporaryFolder beside(output.parent_path());
  const fs::path draft = beside / output.filename();
  command.insert(command.end(), {"-o", draft});
  const ToolOutput built = run_tool(command);
  if (built.status != 0) {
    throw std::runtime_error(fmt::format("{} cannot build {}: {}",
                                         fs::path(command.front()).filename().string(), what,
                                         first_complaint(built.err)));
  }
  // The sandbox's user may be another one.
  fs::permissions(draft, fs::perms(0755));
  fs::rename(draft, output);
}

}  // namespace robust
