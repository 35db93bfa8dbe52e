#include "injectors/calls/diagnostics.h"

#include <algorithm>
#include <charconv>

#include "typevalues/lines.h"

namespace robust {
namespace {

constexpr size_t npos = std::string_view::npos;

size_t line_in(std::string_view text, std::string_view file) {
  const size_t at = text.find(std::string(file) + ":");
  size_t line = 0;
  if (at != npos) std::from_chars(text.data() + at + file.size() + 1, text.data() + text.size(), line);
  return line;
}

// What follows each of `leads`, up to one of `stops`.
std::set<std::string> words_after(std::string_view text, std::initializer_list<std::string_view> leads,
                                  std::string_view stops) {
  std::set<std::string> words;
  for (const std::string_view lead : leads) {
    for (size_t at = text.find(lead); at != npos; at = text.find(lead, at)) {
      at += lead.size();
      words.emplace(text.substr(at, text.find_first_of(stops, at) - at));
    }
  }
  return words;
}

}  // namespace

std::vector<CompileError> compile_errors(std::string_view output, std::string_view file) {
  std::vector<CompileError> errors;
  size_t including = 0;
  bool in_error = false;
  for (const std::string_view line : lines_of(output)) {
    if (const size_t at = line.find("error: "); at != npos) {
      const size_t own = line_in(line.substr(0, at), file);
      std::string_view message = line.substr(at + 7);
      message = message.substr(0, std::min(message.find(" [-W"), message.find(" (first use")));
      CompileError& error =
          errors.emplace_back(CompileError{own != 0 ? own : including, std::string(message)});
      if (message.find("undeclared") != npos || message.starts_with("implicit declaration")) {
        const size_t opening = message.find('\'') + 1;
        error.undeclared = message.substr(opening, message.find('\'', opening) - opening);
      }
      in_error = true;
    } else if (line.find("warning: ") != npos) {
      in_error = false;
    } else if (const size_t own = line_in(line, file);
               own != 0 && line.find(" from ") != npos && line.find("note: ") == npos) {
      including = own;
    } else if (in_error && own != 0 && line.find("note: in expansion of macro") != npos) {
      errors.back().line = own;  // GCC ends with the outermost use.
    }
  }
  return errors;
}

std::set<std::string> undefined_symbols(std::string_view output) {
  return words_after(output, {"undefined reference to `", "undefined reference to '", "undefined symbol: "},
                     "'\n");
}

std::set<std::string> libraries_not_found(std::string_view output) {
  return words_after(output, {"cannot find -l", "unable to find library -l"}, ": \n");
}

std::set<std::string> prerequisites(std::string_view rule) {
  std::set<std::string> files;
  std::string file;
  for (size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const bool escaped = rule[i] == '\\' && i + 1 < rule.size();
    if (escaped) ++i;
    if (rule[i] != '\n' && (escaped || rule[i] != ' ')) {
      file += rule[i];
      continue;
    }
    if (!file.empty()) files.insert(std::move(file));
    file.clear();
    if (rule[i] == '\n' && !escaped) break;
  }
  return files;
}

std::string first_complaint(std::string_view output) {
  const std::vector<std::string_view> lines = lines_of(output);
  const auto telling = std::ranges::find_if(lines, [](std::string_view line) {
    return line.find("error") != npos || line.find("cannot") != npos || line.find("undefined") != npos;
  });
  return std::string(telling != lines.end() ? *telling : lines.empty() ? "it gave no reason" : lines.front());
}

}  // namespace robust
