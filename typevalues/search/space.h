// The values among which a search moves: for each parameter its dictionary's, and those made on the way.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "typevalues/dictionary.h"
#include "typevalues/random.h"

namespace robust {

// For each parameter, the number of a value in its domain.
using Point = std::array<std::uint16_t, 16>;

struct PointHash {
  size_t operator()(const Point& point) const;
};

using ParameterSet = std::uint32_t;  // A bit for each.

class Domain {
 public:
  struct Entry {
    std::string name;
    bool ordinary = false;
    std::optional<std::string> data;  // What the recipe would make this, or much the same, from.
  };

  // Without a recipe nothing is made. `bits` is an integer's width, negative if it has a sign; 0 if unknown.
  Domain(std::vector<Entry> own, const RandomValues* recipe, int bits);

  const std::vector<Entry>& entries() const { return entries_; }  // The dictionary's come first.
  size_t own() const { return own_; }
  bool can_make() const { return recipe_ != nullptr; }
  bool is_integer() const { return can_make() && recipe_->stream == RandomValues::Stream::integer; }
  bool is_number() const { return is_integer() || is_real(); }

  std::uint16_t any_ordinary(Random& random) const;
  std::uint16_t any(Random& random);  // Mostly a made one, where there can be any.
  // A value near this one. `reach` goes from 0 for the least step to 1 for one across the whole range.
  std::uint16_t near(std::uint16_t value, double reach, Random& random);

  // Where a value lies on a line: its number, or the length of its text.
  std::optional<long double> position(std::uint16_t value) const;
  std::uint16_t moved_to(std::uint16_t value, long double position);

 private:
  bool is_real() const { return can_make() && recipe_->stream == RandomValues::Stream::real; }
  std::uint16_t made(std::string data);
  std::uint16_t made_integer(long double number);
  std::uint16_t near_real(double number, double reach, Random& random);
  std::uint16_t near_text(std::uint16_t value, double reach, Random& random);

  std::vector<Entry> entries_;
  size_t own_;
  const RandomValues* recipe_;
  bool signed_;
  int width_;
  std::vector<std::uint16_t> ordinary_;
  std::unordered_map<std::string, std::uint16_t> by_data_;
};

using Space = std::vector<Domain>;

double fraction(Random& random);  // From 0 up to 1.

}  // namespace robust
