// Where a program went wrong, in terms that are the same for every input that meets the same bug.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/program_run.h"

namespace robust {

struct ProgramSite {
  std::string key;    // The function's name, or module+offset if it has none.
  std::string shown;  // The same, with the file and the line where they are known.
};

// Whether a module is the C or C++ library, the loader or a sanitizer's run time. They are seldom to
// blame for a crash inside them.
bool is_runtime_module(std::string_view file_name);

// The innermost frame that is the program's own; after a stack overflow, a function of the recursion.
ProgramSite crash_site(const ProgramCrash& crash);

// Whether the crash was inside the allocator, whose caller is then a bystander.
bool is_in_allocator(const ProgramCrash& crash);

// The innermost function of the program's own that was on the stack in every sample.
ProgramSite common_site(const std::vector<ProgramStack>& samples);

// Its innermost frames, one to an indented line.
std::string stack_text(const ProgramStack& stack);

struct SanitizerReport {
  std::string sanitizer;  // "AddressSanitizer"
  std::string kind;       // "heap-buffer-overflow"
  std::string source;     // "parse.c:12", if the report gives it.
};
std::optional<SanitizerReport> sanitizer_report(std::string_view errors);

}  // namespace robust
