#include "typevalues/made_value.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "typevalues/number.h"
#include "typevalues/random.h"
#include "typevalues/streams/fuzz_stream.h"

namespace robust {
namespace {

using Stream = RandomValues::Stream;
using Attempt = std::function<Trial(const std::string&)>;

std::string_view word_for(Stream stream) {
  switch (stream) {
    case Stream::bytes: return "bytes";
    case Stream::text: return "text";
    case Stream::real: return "real";
    case Stream::integer: break;
  }
  return "int";
}

std::string escaped(std::string_view bytes) {
  constexpr size_t long_run = 8;
  constexpr std::string_view plain_marks = "-+./_:@~^";
  std::string text;
  for (size_t at = 0; at < bytes.size();) {
    const auto byte = static_cast<unsigned char>(bytes[at]);
    const bool is_plain =
        (byte < 0x80 && std::isalnum(byte) != 0) || plain_marks.find(bytes[at]) != text.npos;
    const size_t run = std::min(bytes.find_first_not_of(bytes[at], at), bytes.size()) - at;
    text += is_plain ? std::string(1, bytes[at]) : fmt::format("%{:02x}", byte);
    if (run >= long_run) text += fmt::format("{{{}}}", run);
    at += run >= long_run ? run : 1;
  }
  return text;
}

std::optional<std::string> unescaped(std::string_view text) {
  std::string bytes;
  while (!text.empty() && bytes.size() <= max_named_bytes) {
    size_t taken = 1;
    if (text[0] == '%') {
      const auto byte = number_in<unsigned char>(text.substr(1, 2), 16);
      if (!byte || text.size() < 3) return std::nullopt;
      bytes += static_cast<char>(*byte);
      taken = 3;
    } else if (text[0] == '{') {
      taken = text.find('}') + 1;
      const auto run = number_in<std::uint16_t>(text.substr(1, taken - 2));
      if (taken == 0 || bytes.empty() || run.value_or(0) == 0) return std::nullopt;
      bytes.append(run.value_or(1) - 1U, bytes.back());
    } else {
      bytes += text[0];
    }
    text.remove_prefix(taken);
  }
  return bytes.size() <= max_named_bytes ? std::optional(bytes) : std::nullopt;
}

// By bisection towards zero, which finds the threshold where there is one.
std::int64_t nearest_zero(std::int64_t holding, const Attempt& attempt) {
  if (holding == 0 || attempt(data_of(std::int64_t{0})) == Trial::holds) return 0;
  for (std::int64_t failing = 0; (holding - failing) / 2 != 0;) {
    const std::int64_t middle = failing + (holding - failing) / 2;
    const Trial trial = attempt(data_of(middle));
    if (trial == Trial::no_more) break;
    (trial == Trial::holds ? holding : failing) = middle;
  }
  return holding;
}

double with_fewest_digits(double holding, const Attempt& attempt) {
  for (int digits = 1; digits < 17; ++digits) {
    const double rounded = number_in<double>(fmt::format("{:.{}g}", holding, digits)).value_or(holding);
    if (attempt(data_of(rounded)) == Trial::holds) return rounded;
  }
  return holding;
}

}  // namespace

std::string data_of(std::int64_t number) {
  std::string bytes(sizeof number, '\0');
  std::memcpy(bytes.data(), &number, sizeof number);
  return bytes;
}

std::string data_of(double number) { return data_of(std::bit_cast<std::int64_t>(number)); }

std::int64_t integer_in(std::string_view data) {
  std::int64_t number = 0;
  std::memcpy(&number, data.data(), std::min(sizeof number, data.size()));
  return number;
}

double real_in(std::string_view data) { return std::bit_cast<double>(integer_in(data)); }

std::string made_name(const RandomValues& recipe, std::string_view data) {
  const std::string_view word = word_for(recipe.stream);
  if (recipe.stream == Stream::integer) return fmt::format("{}({})", word, integer_in(data));
  if (recipe.stream == Stream::real) return fmt::format("{}({})", word, real_in(data));
  return fmt::format("{}({})", word, escaped(data));
}

std::optional<std::string> made_data(const RandomValues& recipe, std::string_view name) {
  const size_t opening = name.find('(');
  if (name.substr(0, opening) != word_for(recipe.stream) || !name.ends_with(')')) return std::nullopt;
  const std::string_view content = name.substr(opening + 1, name.size() - opening - 2);
  if (recipe.stream == Stream::integer) {
    const auto number = number_in<std::int64_t>(content);
    return number ? std::optional(data_of(*number)) : std::nullopt;
  }
  if (recipe.stream == Stream::real) {
    const auto number = number_in<double>(content);
    return number && std::isfinite(*number) ? std::optional(data_of(*number)) : std::nullopt;
  }
  std::optional<std::string> bytes = unescaped(content);
  if (bytes && recipe.stream == Stream::text && bytes->find('\0') != std::string::npos) return std::nullopt;
  return bytes;
}

std::string random_data(const RandomValues& recipe, std::uint64_t seed) {
  Random random(seed);
  // Every width is as likely as every other, and either sign.
  const std::int64_t number = static_cast<std::int64_t>(random.next()) >> random.below(64);
  if (recipe.stream == Stream::integer) return data_of(number);
  if (recipe.stream == Stream::real) {
    const int spread = 1 << random.below(11);
    const int exponent = static_cast<int>(random.below(2 * static_cast<std::uint64_t>(spread))) - spread;
    int width = 0;
    return data_of(std::ldexp(std::frexp(static_cast<double>(number), &width), exponent));
  }
  std::string bytes = any_fuzz_stream(seed, max_made_bytes);
  if (recipe.stream == Stream::text) std::erase(bytes, '\0');
  return bytes;
}

std::string simplest(const RandomValues& recipe, std::string data, const Attempt& attempt) {
  if (recipe.stream == Stream::integer) return data_of(nearest_zero(integer_in(data), attempt));
  if (recipe.stream == Stream::real) return data_of(with_fewest_digits(real_in(data), attempt));
  return shrunk(std::move(data), attempt);
}

}  // namespace robust
