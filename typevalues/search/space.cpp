#include "typevalues/search/space.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "typevalues/made_value.h"

namespace robust {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "a position holds any 64-bit integer");

constexpr size_t most_entries = 60000;

// Up to 2^(reach * bits), and never 0.
long double step_of(double reach, int bits, Random& random) {
  const auto most = static_cast<int>(std::lround(reach * bits));
  const auto size = static_cast<long double>(most == 0 ? 0 : random.next() >> (64 - most)) + 1;
  return random.below(2) == 0 ? size : -size;
}

}  // namespace

size_t PointHash::operator()(const Point& point) const {
  return hash_of({reinterpret_cast<const char*>(point.data()), sizeof point});
}

double fraction(Random& random) { return std::ldexp(static_cast<double>(random.next() >> 11), -53); }

Domain::Domain(std::vector<Entry> own, const RandomValues* recipe, int bits)
    : entries_(std::move(own)),
      own_(entries_.size()),
      recipe_(recipe),
      signed_(bits <= 0),
      width_(bits == 0 ? 64 : std::abs(bits)) {
  const bool has_ordinary = std::ranges::any_of(entries_, &Entry::ordinary);
  for (size_t i = 0; i < own_; ++i) {
    const auto number = static_cast<std::uint16_t>(i);
    if (entries_[i].ordinary || !has_ordinary) ordinary_.push_back(number);
    if (const auto& data = entries_[i].data; data && is_number()) by_data_.try_emplace(*data, number);
  }
}

std::uint16_t Domain::made(std::string data) {
  if (entries_.size() == most_entries) return ordinary_[0];
  const auto [entry, is_new] = by_data_.try_emplace(data, static_cast<std::uint16_t>(entries_.size()));
  if (is_new) entries_.push_back({made_name(*recipe_, data), false, std::move(data)});
  return entry->second;
}

std::uint16_t Domain::made_integer(long double number) {
  const long double end = std::ldexp(1.0L, signed_ ? width_ - 1 : width_);
  const auto exact = static_cast<__int128_t>(std::clamp(std::round(number), signed_ ? -end : 0, end - 1));
  return made(data_of(static_cast<std::int64_t>(exact)));
}

std::uint16_t Domain::any_ordinary(Random& random) const { return ordinary_[random.below(ordinary_.size())]; }

std::uint16_t Domain::any(Random& random) {
  if (!can_make() || random.below(8) == 0) return static_cast<std::uint16_t>(random.below(own_));
  if (is_integer()) {
    const long double number = step_of(fraction(random), width_, random);
    return made_integer(signed_ ? number : std::fabs(number));
  }
  std::string data = random_data(*recipe_, random.next());
  if (!is_real()) data.resize(std::min(data.size(), size_t{1} << random.below(8)));
  return made(std::move(data));
}

std::optional<long double> Domain::position(std::uint16_t value) const {
  const std::optional<std::string>& data = entries_[value].data;
  if (!data || !can_make()) return std::nullopt;
  if (is_real()) return std::isfinite(real_in(*data)) ? std::optional(real_in(*data)) : std::nullopt;
  if (!is_integer()) return data->size();
  if (signed_) return integer_in(*data);
  return static_cast<std::uint64_t>(integer_in(*data));
}

std::uint16_t Domain::moved_to(std::uint16_t value, long double position) {
  constexpr long double largest = std::numeric_limits<double>::max();
  if (std::isnan(position)) return value;
  if (is_integer()) return made_integer(position);
  if (is_real()) return made(data_of(static_cast<double>(std::clamp(position, -largest, largest))));
  std::string text = entries_[value].data.value_or("");
  text.resize(static_cast<size_t>(std::clamp<long double>(std::round(position), 0, max_made_bytes)),
              text.empty() ? 'a' : text.back());
  return made(std::move(text));
}

std::uint16_t Domain::near_real(double number, double reach, Random& random) {
  const std::uint64_t way = random.below(8);
  if (way == 0) return moved_to(0, std::round(number));
  if (way == 1) return moved_to(0, std::ldexp(number, static_cast<int>(step_of(reach, 10, random))));
  const int unit = (number == 0 ? 0 : std::ilogb(number)) - std::numeric_limits<double>::digits + 1;
  return moved_to(0, number + std::ldexp(step_of(reach, 56, random), unit));
}

std::uint16_t Domain::near_text(std::uint16_t value, double reach, Random& random) {
  std::string text = entries_[value].data.value_or("");
  const std::uint64_t way = random.below(16);
  if (way == 0) return moved_to(value, text.size() + step_of(reach, 10, random));
  // What a condition looks at is most often near the start.
  const size_t place = random.below(std::min(text.size(), size_t{4} << random.below(12)) + 1);
  if (way <= 2 && place < text.size()) {
    text.erase(place, 1);
  } else if (way > 4 && place < text.size()) {
    text[place] = static_cast<char>(text[place] + static_cast<int>(step_of(reach, 7, random)));
  } else if (text.size() < max_made_bytes) {
    const bool repeats = !text.empty() && random.below(2) == 0;
    text.insert(place, 1,
                repeats ? text[random.below(text.size())] : static_cast<char>(' ' + random.below(95)));
  }
  if (recipe_->stream == RandomValues::Stream::text) std::erase(text, '\0');
  return made(std::move(text));
}

std::uint16_t Domain::near(std::uint16_t value, double reach, Random& random) {
  const std::optional<long double> here = position(value);
  if (!here || random.below(16) == 0) return any(random);
  if (is_integer()) return made_integer(*here + step_of(reach, width_, random));
  return is_real() ? near_real(static_cast<double>(*here), reach, random) : near_text(value, reach, random);
}

}  // namespace robust
