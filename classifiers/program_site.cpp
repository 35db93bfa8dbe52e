#include "classifiers/program_site.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace robust {
namespace {

constexpr std::array runtime_modules{
    "libc.so",  "libc-2.",      "libc.musl",  "ld-",     "libm.so",     "libm-2.",    "libpthread",
    "libdl.so", "libgcc_s.",    "libstdc++.", "libc++.", "libc++abi.",  "libasan.",   "libubsan.",
    "libtsan.", "libclang_rt.", "libresolv.", "librt.",  "libsigsegv.", "linux-vdso", "[vdso]"};

// The same code, where it is linked statically.
constexpr std::array runtime_prefixes{
    "__asan",        "__ubsan",        "__msan",         "__tsan",           "__sanitizer",

    "__interceptor", "___interceptor", "__pthread_kill", "__libc_",          "__assert",    "__GI_",  "__mem",
    "__str",         "__chk_fail",     "__fortify_fail", "__stack_chk_fail", "_int_",       "malloc_"};
constexpr std::array runtime_functions{"abort", "raise", "gsignal", "pthread_kill", "kill"};
constexpr std::array allocator_functions{"malloc", "calloc", "realloc", "reallocarray", "free", "cfree"};

bool starts_with_any(std::string_view text, const auto& prefixes) {
  return std::ranges::any_of(prefixes, [text](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_allocator(const ProgramFrame& frame) {
  std::string_view name = frame.function;
  for (const std::string_view prefix : {"__GI_", "__libc_", "_int_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return std::ranges::count(allocator_functions, name) > 0;
}

bool is_own(const ProgramFrame& frame) {
  return !frame.module.empty() && !is_runtime_module(frame.module) &&
         !starts_with_any(frame.function, runtime_prefixes) && !is_allocator(frame) &&
         std::ranges::count(runtime_functions, frame.function) == 0;
}

// A sanitizer that is linked statically has local functions of any name, but they are called from its own.
ProgramStack::const_iterator first_own(const ProgramStack& stack) {
  constexpr std::array entrances{"__ubsan_handle_", "__interceptor_", "___interceptor_"};
  auto frame = std::ranges::find_if(stack, is_own);
  while (stack.end() - frame > 1 && frame != stack.begin() && starts_with_any(frame[1].function, entrances))
    frame = std::find_if(frame + 1, stack.end(), is_own);
  return frame;
}

ProgramSite site_of(const ProgramFrame& frame, std::uint64_t offset) {
  if (frame.function.empty()) {
    const std::string place = fmt::format("{}+{:#x}", frame.module, offset);
    return {place, place};
  }
  // The compiler's copies of a function, such as "parse.part.0" and "parse.cold", are that function.
  const std::string name =
      frame.function.substr(0, std::min(frame.function.find('.'), frame.function.find(" [clone")));
  return {name, frame.source.empty() ? name : fmt::format("{} at {}", name, frame.source)};
}

using Routine = std::pair<std::string_view, std::uint64_t>;
Routine routine_of(const ProgramFrame& frame) { return {frame.module, frame.routine}; }

// The stack can run out anywhere in a cycle of calls, or in a leaf below it, so take the cycle's first
// function by address.
const ProgramFrame* recursing_frame(const ProgramStack& stack) {
  std::map<Routine, std::pair<size_t, const ProgramFrame*>> seen;
  size_t most = 0;
  for (const ProgramFrame& frame : stack) {
    if (frame.module.empty()) continue;
    auto& [count, last] = seen[routine_of(frame)];
    most = std::max(most, ++count);
    last = &frame;
  }
  for (const auto& [routine, entry] : seen) {
    if (entry.first >= 3 && entry.first * 4 >= most) return entry.second;
  }
  return nullptr;
}

// A stripped, static program has its C library inside it. All its aborts then come from one instruction,
// and only the callers tell them apart: those of raise, of abort, and of assert's two functions.
std::optional<ProgramSite> site_in_static_program(const ProgramCrash& crash) {
  if (crash.sender != ProgramCrash::Sender::raise || crash.stack.empty()) return std::nullopt;
  const ProgramFrame& innermost = crash.stack.front();
  if (!is_own(innermost) || !innermost.function.empty()) return std::nullopt;
  std::string place = site_of(innermost, innermost.offset).key;
  for (size_t i = 3; i < std::min<size_t>(crash.stack.size(), 6); ++i) {
    place += fmt::format("<{:#x}", crash.stack[i].offset);
  }
  return ProgramSite{place, place};
}

std::string_view line_at(std::string_view text, size_t position) {
  const size_t start = text.rfind('\n', position) + 1;
  return text.substr(start, text.find('\n', position) - start);
}

// "/src/parse.c:12:5" as "parse.c:12", and anything else as "".
std::string file_and_line(std::string_view place) {
  place.remove_prefix(place.rfind('/') + 1);
  const size_t colon = place.find(':');
  if (colon == std::string_view::npos) return "";
  const size_t end = std::min(place.find_first_not_of("0123456789", colon + 1), place.size());
  return end > colon + 1 ? std::string(place.substr(0, end)) : "";
}

std::optional<SanitizerReport> undefined_behaviour(std::string_view errors) {
  constexpr std::string_view marker = ": runtime error: ";
  const size_t found = errors.find(marker);
  if (found == std::string_view::npos) return std::nullopt;
  const std::string_view line = line_at(errors, found);
  const std::string source = file_and_line(line.substr(0, line.find(marker)));
  if (source.empty()) return std::nullopt;
  // The words before the first value are the kind: "signed integer overflow: 1 + 2147483647...".
  std::string_view kind = line.substr(line.find(marker) + marker.size());
  kind = kind.substr(0, std::min(kind.find_first_of(":'-0123456789"), kind.find(" of type ")));
  return SanitizerReport{"UndefinedBehaviorSanitizer",
                         std::string(kind.substr(0, kind.find_last_not_of(' ') + 1)), source};
}

}  // namespace

bool is_runtime_module(std::string_view file_name) { return starts_with_any(file_name, runtime_modules); }

ProgramSite crash_site(const ProgramCrash& crash) {
  if (const ProgramFrame* frame = crash.stack_overflow ? recursing_frame(crash.stack) : nullptr) {
    return site_of(*frame, frame->routine);
  }
  if (const auto site = site_in_static_program(crash)) return *site;
  auto frame = first_own(crash.stack);
  if (frame == crash.stack.end()) frame = crash.stack.begin();
  if (frame == crash.stack.end() || frame->module.empty()) return {"unknown", "an address outside all code"};
  return site_of(*frame, frame->offset);
}

bool is_in_allocator(const ProgramCrash& crash) {
  return !crash.stack_overflow &&
         std::any_of(crash.stack.begin(), std::ranges::find_if(crash.stack, is_own), is_allocator);
}

ProgramSite common_site(const std::vector<ProgramStack>& samples) {
  const auto is_everywhere = [&samples](const ProgramFrame& frame) {
    return std::ranges::all_of(samples, [&frame](const ProgramStack& sample) {
      return sample.empty() || std::ranges::count(sample, routine_of(frame), routine_of) > 0;
    });
  };
  for (const ProgramStack& sample : samples) {
    for (const ProgramFrame& frame : sample) {
      if (!is_own(frame) || !is_everywhere(frame)) continue;
      ProgramFrame function = frame;
      function.source = frame.source.substr(0, frame.source.rfind(':'));  // The line varies by sample.
      return site_of(function, frame.routine);
    }
  }
  return {"unknown", "an unknown place"};
}

std::string stack_text(const ProgramStack& stack) {
  constexpr size_t deepest = 16;
  std::string text;
  for (size_t depth = 0; depth < std::min(stack.size(), deepest); ++depth) {
    const ProgramFrame& frame = stack[depth];
    text += fmt::format("  {}+{:#x}", frame.module, frame.offset);
    if (!frame.function.empty()) text += " in " + frame.function;
    text += frame.source.empty() ? "\n" : fmt::format(" at {}\n", frame.source);
  }
  return text;
}

std::optional<SanitizerReport> sanitizer_report(std::string_view errors) {
  if (auto report = undefined_behaviour(errors)) return report;
  // "SUMMARY: AddressSanitizer: heap-buffer-overflow /src/parse.c:12:5 in parse"
  const size_t found = errors.rfind("SUMMARY: ");
  if (found == std::string_view::npos) return std::nullopt;
  std::string_view rest = line_at(errors, found);
  const auto word = [&rest] {
    const std::string_view first = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(rest.size(), first.size() + 1));
    return first;
  };
  word();
  const std::string_view name = word();
  if (!name.ends_with("Sanitizer:")) return std::nullopt;
  SanitizerReport report{std::string(name.substr(0, name.size() - 1)), std::string(word()), ""};
  if (report.kind.find_first_not_of("0123456789") == std::string::npos) report.kind = "leak";
  report.source = file_and_line(word());
  return report;
}

}  // namespace robust
