// Reads what compilers and linkers say, in the C locale.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace robust {

struct CompileError {
  size_t line = 0;  // In the file asked about; 0 if the error cannot be traced to it.
  std::string message;
  std::string undeclared;  // The name, if that is what is wrong.
};

std::vector<CompileError> compile_errors(std::string_view output, std::string_view file);

std::set<std::string> undefined_symbols(std::string_view output);
std::set<std::string> libraries_not_found(std::string_view output);

// The files that a rule in make's syntax depends on.
std::set<std::string> prerequisites(std::string_view rule);

// The line that best says why a tool failed.
std::string first_complaint(std::string_view output);

}  // namespace robust
