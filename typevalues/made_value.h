// Values that are made at run time, by a type's `random` recipe. A name such as `int(4097)` is also the
// content, so a case that has one can be run again from its name alone.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "typevalues/dictionary.h"
#include "typevalues/streams/shrinking.h"

namespace robust {

inline constexpr size_t max_made_bytes = 8192;
inline constexpr size_t max_named_bytes = 0xffff;  // A fuzzer makes longer ones than a run does.

inline bool is_made_of(const Type& type, RandomValues::Stream stream) {
  return type.random && type.random->stream == stream;
}

// The data of a number.
std::string data_of(std::int64_t number);
std::string data_of(double number);
std::int64_t integer_in(std::string_view data);
double real_in(std::string_view data);

// `int(-5)`, `real(0.5)`, `text(a%20b)`, `bytes(%00{16})`: one word of printable ASCII, in which {N} repeats.
std::string made_name(const RandomValues& recipe, std::string_view data);
// Nothing unless the recipe makes a value of that name.
std::optional<std::string> made_data(const RandomValues& recipe, std::string_view name);

std::string random_data(const RandomValues& recipe, std::uint64_t seed);

// `attempt` is given simpler and simpler data. Returns the last that held, or else `data`.
std::string simplest(const RandomValues& recipe, std::string data,
                     const std::function<Trial(const std::string&)>& attempt);

}  // namespace robust
