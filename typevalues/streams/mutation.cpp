#include "typevalues/streams/mutation.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace robust {
namespace {

struct Range {
  size_t start = 0;
  size_t size = 0;
};

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Mostly short, now and then up to `longest`.
Range any_range(std::string_view bytes, size_t longest, Random& random) {
  if (bytes.empty()) return {};
  const size_t start = random.below(bytes.size());
  const size_t scale = size_t{2} << random.below(random.below(9) + 1);
  return {start, 1 + random.below(std::min({bytes.size() - start, scale, longest}))};
}

Range any_line(std::string_view bytes, Random& random) {
  if (bytes.empty()) return {};
  const size_t inside = random.below(bytes.size());
  const size_t start = inside == 0 ? 0 : bytes.rfind('\n', inside - 1) + 1;
  return {start, std::min({bytes.find('\n', inside), bytes.size() - 1, start + 512}) + 1 - start};
}

Range any_word(std::string_view bytes, Random& random) {
  Range word{random.below(bytes.size() + 1), 0};
  while (word.start > 0 && is_word_letter(bytes[word.start - 1])) --word.start;
  while (word.start + word.size < bytes.size() && is_word_letter(bytes[word.start + word.size])) ++word.size;
  return word;
}

Range any_number(std::string_view bytes, Random& random) {
  constexpr std::string_view digits = "0123456789";
  const size_t inside = bytes.find_first_of(digits, random.below(bytes.size() + 1));
  if (inside == std::string_view::npos) return any_word(bytes, random);
  const size_t start = bytes.find_last_not_of(digits, inside) + 1;
  return {start, std::min(bytes.find_first_not_of(digits, inside), bytes.size()) - start};
}

// An integer at the edge of its width's range, in either byte order.
std::string binary_boundary(Random& random) {
  const size_t width = size_t{1} << random.below(4);
  const std::uint64_t edge = random.below(2) == 0 ? 0 : std::uint64_t{1} << (8 * width - 1 - random.below(2));
  const std::uint64_t number = edge + random.below(5) - 2;
  std::string bytes;
  for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(number >> (8 * i));
  if (random.below(2) == 0) std::ranges::reverse(bytes);
  return bytes;
}

class Mutation {
 public:
  Mutation(std::string& bytes, const Material& material, Random& random)
      : bytes_(bytes), material_(material), random_(random), source_{random, material.tokens} {}

  void apply() {
    switch (random_.below(23)) {
      case 0: return nudge_byte();
      case 1:
      case 2: return overwrite(any_letter());
      case 3:
      case 4: return insert(any_letter());
      case 5:
      case 6: return replace(any_range(bytes_, bytes_.size(), random_), "");
      case 7: return insert(part_of(bytes_, any_range(bytes_, 512, random_)));
      case 8: return insert(part_of(material_.other, any_range(material_.other, 512, random_)));
      case 9: return insert_line(part_of(material_.other, any_line(material_.other, random_)));
      case 10: return replace(any_word(bytes_, random_), any_of(material_.tokens));
      case 11: return insert(any_of(material_.tokens));
      case 12: return overwrite(any_of(material_.tokens));
      case 13: return replace(any_number(bytes_, random_), material_.values.expand("<number>", source_));
      case 14: return overwrite(binary_boundary(random_));
      case 15: return insert(material_.grammar.fragment(source_).substr(0, 512));
      case 16: return replace(any_word(bytes_, random_), material_.grammar.fragment(source_).substr(0, 512));
      case 17: return insert_line(material_.grammar.sentence(source_).substr(0, 512));
      case 18: return replace(any_word(bytes_, random_), any_of(material_.clues));
      case 19:
      case 20: return overwrite(any_of(material_.clues));
      case 21: return insert(any_of(material_.clues));
      default: bytes_ = stretched(std::move(bytes_), size_t{4} << random_.below(8), random_);
    }
  }

 private:
  static std::string part_of(std::string_view bytes, Range range) {
    return std::string(bytes.substr(range.start, range.size));
  }

  std::string any_letter() {
    const std::uint64_t kind = random_.below(8);
    if (kind == 0) return random_.below(2) == 0 ? "\n" : " ";
    return {static_cast<char>(kind < 3 ? random_.below(256) : ' ' + random_.below(95))};
  }

  std::string any_of(std::span<const std::string> words) {
    return words.empty() ? any_letter() : words[random_.below(words.size())];
  }

  // Formats put their magic at the start, and a parser that has accepted all so far waits at the end.
  size_t any_place() {
    const std::uint64_t kind = random_.below(12);
    if (kind < 2) return kind == 0 ? 0 : bytes_.size();
    return random_.below((kind == 2 ? std::min<size_t>(bytes_.size(), 64) : bytes_.size()) + 1);
  }

  void replace(Range range, const std::string& text) { bytes_.replace(range.start, range.size, text); }
  void insert(const std::string& text) { replace({any_place(), 0}, text); }
  void overwrite(const std::string& text) { replace({any_place(), text.size()}, text); }

  void insert_line(const std::string& line) {
    const Range next = any_line(bytes_, random_);
    replace({next.start + (random_.below(2) == 0 ? 0 : next.size), 0}, line);
  }

  void nudge_byte() {
    if (bytes_.empty()) return;
    char& byte = bytes_[random_.below(bytes_.size())];
    const auto amount = static_cast<int>(random_.below(8));
    byte = static_cast<char>(random_.below(2) == 0 ? byte ^ (1 << amount) : byte + amount - 4);
  }

  std::string& bytes_;
  const Material& material_;
  Random& random_;
  Grammar::Source source_;
};

}  // namespace

std::string mutated(std::string bytes, const Material& material, Random& random) {
  Mutation mutation(bytes, material, random);
  for (std::uint64_t left = 1 + random.below(std::uint64_t{1} << random.below(4)); left > 0; --left) {
    mutation.apply();
  }
  return bytes;
}

std::string stretched(std::string bytes, size_t growth, Random& random) {
  if (bytes.empty()) bytes = static_cast<char>(' ' + random.below(95));
  const Range first = random.below(4) == 0 ? any_line(bytes, random) : any_range(bytes, 8, random);
  const size_t rest = first.start + first.size;
  Range second = random.below(2) == 0 ? Range{} : any_range(std::string_view(bytes).substr(rest), 4, random);
  second.start += rest;
  const size_t times = growth / (first.size + second.size);
  for (const Range range : {second, first}) {
    std::string copies;
    for (size_t i = 0; i < times && range.size > 0; ++i) copies.append(bytes, range.start, range.size);
    bytes.insert(range.start, copies);
  }
  return bytes;
}

}  // namespace robust
