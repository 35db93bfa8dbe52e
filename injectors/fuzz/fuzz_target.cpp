#include "injectors/fuzz/fuzz_target.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "injectors/calls/toolchain.h"
#include "injectors/fuzz/clang.h"
#include "sandbox/elf_file.h"
#include "sandbox/files.h"
#include "sandbox/program.h"
#include "sandbox/tool.h"
#include "typevalues/random.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::array source_extensions{".c", ".cc", ".cpp", ".cxx", ".C"};

bool holds(const fs::path& file, const std::string& text) {
  return read_file(file).find(text) != std::string::npos;
}

// Even a stripped one has libFuzzer's messages. It is joined here so that `robust` itself is not taken for
// one.
bool is_libfuzzer_program(const fs::path& file) {
  return read_elf(file) &&
         holds(file, fmt::format("{}: fuzz target overwrites its const input", "libFuzzer"));
}

bool is_library(const fs::path& file) {
  const std::string name = file.filename();
  const std::optional<ElfFile> elf = read_elf(file);
  return name.ends_with(".a") || name.ends_with(".o") ||
         (elf && elf->interpreter.empty() && name.find(".so") != name.npos);
}

// The compiler runs in the current folder, and a reproducer's in any.
std::string with_absolute_path(const std::string& word) {
  const size_t flag = word.starts_with("-I") || word.starts_with("-L") ? 2 : 0;
  std::error_code absent;
  const bool is_path = word.size() > flag && word[flag] != '-' && fs::exists(word.substr(flag), absent);
  return is_path ? word.substr(0, flag) + fs::absolute(word.substr(flag)).lexically_normal().string() : word;
}

// Its place depends only on what it is built from, so that earlier results find it rebuilt.
fs::path build_program(const FuzzTarget& target, Words command) {
  std::uint64_t digest = 0;
  for (const std::string& word : command) digest = hash_of(word, digest);
  fs::path program = cache_folder() / "targets" / fmt::format("{:016x}", digest) / target.name;
  build_as(program, std::move(command), target.given.filename());
  return program;
}

fs::path build_source(FuzzTarget& target, const Words& more, const std::string& compiler) {
  target.build = {find_clang(compiler).program, "-g", "-O1", "-fsanitize=fuzzer,address,undefined",
                  target.given};
  if (target.given.extension() != ".c") target.build.insert(target.build.begin() + 1, "--driver-mode=g++");
  std::ranges::transform(more, std::back_inserter(target.build), with_absolute_path);
  return build_program(target, target.build);
}

fs::path link_library(FuzzTarget& target, const Words& more, const std::string& compiler,
                      const fs::path& data) {
  if (!holds(target.given, "LLVMFuzzerTestOneInput")) {
    throw std::runtime_error(fmt::format(
        "{} does not define LLVMFuzzerTestOneInput: to fuzz its functions, make a suite with `robust import`",
        target.given.string()));
  }
  const Instrumentation instrumentation = instrumentation_of({&target.given, 1});
  target.guides_libfuzzer = instrumentation.counts_edges;
  Words command{instrumentation.needs_clang() ? find_clang(compiler).program
                : compiler.empty()            ? "cc"
                                              : compiler,
                "-O1"};
  command.push_back(instrumentation.counts_edges ? "-fsanitize=fuzzer"
                                                 : (data / "injectors/fuzz/driver/c/one_input.c").string());
  for (const Words& words : {sanitizer_words(instrumentation), link_words(target.given)})
    command.insert(command.end(), words.begin(), words.end());
  std::ranges::transform(more, std::back_inserter(command), with_absolute_path);
  return build_program(target, command);
}

void take_flags(FuzzTarget& target, const Words& words) {
  constexpr std::string_view dictionary = "-dict=";
  for (std::string word : words) {
    if (!word.starts_with('-'))
      throw std::runtime_error(fmt::format("give libFuzzer's corpus as --seeds {}, before the --", word));
    for (const char* flag : {"-runs=", "-max_total_time=", "-jobs=", "-workers=", "-fork=", "-merge=",
                             "-artifact_prefix=", "-exact_artifact_path="}) {
      if (word.starts_with(flag))
        throw std::runtime_error(word + " is robust's to set: see its --for, --runs, --jobs and -o");
    }
    if (word.starts_with(dictionary)) {
      const fs::path file = fs::absolute(word.substr(dictionary.size())).lexically_normal();
      read_file(file);
      target.reads.push_back(file);
      word = std::string(dictionary) + file.string();
    } else {
      target.command.push_back(word);
    }
    target.flags.push_back(word);
  }
}

}  // namespace

std::optional<FuzzTarget> fuzz_target_in(const Words& words, const std::string& compiler,
                                         const fs::path& data) {
  if (std::ranges::any_of(words, [](const std::string& word) { return word.find("@@") != word.npos; }))
    return std::nullopt;
  const fs::path first = words.front();
  const Words more(words.begin() + 1, words.end());
  const bool is_source = std::ranges::count(source_extensions, first.extension().string()) > 0;
  const bool is_built = !is_source && !is_library(first);
  FuzzTarget target{.given = is_built ? find_program(first) : fs::absolute(first).lexically_normal()};
  if (is_built && !is_libfuzzer_program(target.given)) return std::nullopt;
  if (!fs::is_regular_file(target.given)) throw std::runtime_error("there is no file " + first.string());
  const std::string name = first.filename();
  target.name = is_built ? name : name.substr(0, std::max<size_t>(name.find('.'), 1));
  const std::string program = is_built    ? words.front()
                              : is_source ? build_source(target, more, compiler).string()
                                          : link_library(target, more, compiler, data).string();
  // The supervisor watches time, memory and signals.
  target.command = {program};
  if (is_built) take_flags(target, more);
  if (target.guides_libfuzzer)
    target.command.insert(target.command.end(), {"-timeout=0", "-rss_limit_mb=0", "-handle_abrt=0"});
  target.command.emplace_back("@@");
  return target;
}

}  // namespace robust
