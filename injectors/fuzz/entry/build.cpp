#include "injectors/fuzz/entry/build.h"

#include <fmt/core.h>

#include <algorithm>

#include "injectors/calls/runner_cache.h"
#include "injectors/fuzz/delivery.h"
#include "sandbox/files.h"
#include "sandbox/tool.h"
#include "typevalues/random.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The files that the linker will take for the suite's own libraries.
std::vector<fs::path> library_paths(std::span<const Contract> contracts, const Clang& clang) {
  std::set<std::string> names;
  for (const Contract& contract : contracts)
    names.insert(contract.libraries.begin(), contract.libraries.end());
  std::vector<fs::path> paths;
  for (const std::string& name : names) {
    const std::string file = "lib" + name + ".so";
    for (const fs::path& path : {name.starts_with('/') ? fs::path(name) : linked_file(clang.program, file),
                                 fs::path("/usr/local/lib") / file}) {
      if (fs::is_regular_file(path)) paths.push_back(path);
    }
  }
  return paths;
}

// The runner's cache goes by the names of the files to link, so this one's name is a digest of its sources.
fs::path own_object(const Clang& clang, const Words& flags, const fs::path& data) {
  const fs::path sources = data / "injectors/fuzz/entry/c";
  Words command{clang.program, "-r", "-nostdlib", "-O2", "-fPIE", "-D_GNU_SOURCE", "-fno-stack-protector"};
  append(command, flags);
  for (const fs::path& file : files_in(sources, ".c")) command.push_back(file);
  std::uint64_t digest = 0;
  for (const std::string& word : command) digest = hash_of(word, digest);
  for (const fs::path& folder : {sources, data / "injectors/calls/c", data / "injectors/fuzz/c"}) {
    for (const char* extension : {".c", ".h"}) {
      for (const fs::path& file : files_in(folder, extension)) digest = hash_of(read_file(file), digest);
    }
  }
  fs::path object = cache_folder() / "entry" / fmt::format("{:016x}.o", digest);
  if (!fs::exists(object)) build_as(object, std::move(command), "the entry point");
  return object;
}

// The runner reports a fault itself, with its instruction. Freed memory is kept briefly, as lives are short.
void set_sanitizer_options(Toolchain& toolchain, const std::string& options) {
  add_sanitizer_options(toolchain.environment, "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:" + options);
}

Toolchain reproducing(Toolchain toolchain, const Clang& clang, const Instrumentation& instrumentation) {
  if (instrumentation.needs_clang()) {
    toolchain.compiler = {clang.program};
    // That links the least of the sanitizers' run times, which has stand-ins for libFuzzer's callbacks.
    append(toolchain.ldflags,
           {instrumentation.checks_addresses ? "-fsanitize=address" : "-fsanitize=fuzzer-no-link",
            "-fsanitize-link-c++-runtime", "-lstdc++"});
  } else {
    append(toolchain.ldflags, sanitizer_words(instrumentation));
  }
  if (!instrumentation.needs_clang() && !instrumentation.is_sanitized()) return toolchain;
  toolchain.cflags.emplace_back("-DSANITIZED=true");
  set_sanitizer_options(toolchain, "symbolize=1");
  return toolchain;
}

}  // namespace

EntryPoint build_entry_point(const Suite& suite, std::span<const Contract> contracts,
                             const Toolchain& toolchain, const Clang& clang, const fs::path& data,
                             unsigned jobs, const Building& building) {
  const Instrumentation instrumentation = instrumentation_of(library_paths(contracts, clang));
  Toolchain own = toolchain;
  own.compiler = {clang.program};
  const Words flags = instrumentation.checks_addresses ? Words{"-DRB_SANITIZED"} : Words{};
  append(own.cflags, flags);
  own.cflags.emplace_back("-ferror-limit=0");
  append(own.ldflags, sanitizer_words(instrumentation));
  append(own.ldflags, {own_object(clang, flags, data), "-T", data / "injectors/fuzz/entry/state.ld.in",
                       "-Wl,--wrap=main", "-Wl,--whole-archive", clang.libfuzzer});
  // AddressSanitizer has interceptors of its own.
  if (!instrumentation.checks_addresses && !clang.interceptors.empty())
    own.ldflags.push_back(clang.interceptors);
  append(own.ldflags, {"-Wl,--no-whole-archive", "-lstdc++"});
  if (instrumentation.is_sanitized()) set_sanitizer_options(own, "quarantine_size_mb=16");
  return {cached_runner(suite, contracts, own, data, jobs, building), own,
          reproducing(toolchain, clang, instrumentation), instrumentation};
}

}  // namespace robust
