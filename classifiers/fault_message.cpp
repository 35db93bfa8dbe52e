#include "classifiers/fault_message.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <set>
#include <vector>

namespace robust {
namespace {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    if (end > 0) lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string without_numbers(std::string_view line) {
  std::string shape(line);
  std::erase_if(shape, [](unsigned char letter) {
    return std::isdigit(letter) != 0 || letter == ' ' || letter == '.';
  });
  return shape;
}

// Go and others write the C library's texts in lower case.
std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

// How musl and programs with texts of their own put it.
struct Paraphrase {
  int error;
  std::string_view text;
};
constexpr std::array<Paraphrase, 7> paraphrases{
    {{EIO, "i/o error"},
     {ENOMEM, "memory"},
     {ENOMEM, "alloc"},
     {ENOMEM, "resource temporarily unavailable"},  // From pthread_create.

     {ENOSPC, "is full"},
     {EMFILE, "no file descriptors available"},
     {EADDRINUSE, "address in use"}}};

}  // namespace

std::string unusual_lines(std::string_view errors, std::string_view usual) {
  std::set<std::string> known;
  for (const std::string_view line : lines_of(usual)) known.insert(without_numbers(line));
  std::string unusual;
  for (const std::string_view line : lines_of(errors)) {
    if (!known.contains(without_numbers(line))) unusual.append(line).push_back('\n');
  }
  return unusual;
}

bool names_error(std::string_view message, int error) {
  if (error == 0) return false;
  const std::string lower = lower_case(message);
  const auto says = [&](std::string_view text) { return lower.find(lower_case(text)) != std::string::npos; };
  return says(strerrordesc_np(error)) || message.find(strerrorname_np(error)) != std::string_view::npos ||
         std::ranges::any_of(
             paraphrases, [&](const Paraphrase& other) { return other.error == error && says(other.text); });
}

std::string other_error_in(std::string_view message, int error) {
  if (error == 0 || names_error(message, error)) return {};
  for (const std::string_view line : lines_of(message)) {
    for (int other = 0; other <= EHWPOISON; ++other) {
      const char* text = strerrordesc_np(other);
      if (text == nullptr) continue;
      // As perror() and its kin give a reason. "Success" elsewhere in a line is just a word.
      const std::string reason(text);
      if (line.ends_with(": " + reason) || line.ends_with("(" + reason + ")") ||
          line.find("] " + reason + ":") != std::string_view::npos) {
        return reason;
      }
    }
  }
  return {};
}

std::string quoted_line(std::string_view message) {
  constexpr size_t longest = 160;
  const auto lines = lines_of(message);
  const std::string_view line = lines.empty() ? "" : lines.front();
  return '"' + std::string(line.substr(0, longest)) + (line.size() > longest ? "...\"" : "\"");
}

}  // namespace robust
