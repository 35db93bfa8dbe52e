// Reads a text that is one number and nothing else.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace robust {

// Nothing if there is anything more, a space or a `+` too, or if the type cannot hold it.
template <typename Number, typename... Base>
std::optional<Number> number_in(std::string_view text, Base... base) {
  Number number{};
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && rest == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace robust
