#include "typevalues/streams/fuzz_stream.h"

#include <algorithm>
#include <bit>

#include "typevalues/random.h"

namespace robust {
namespace {

constexpr size_t piece_size = 64 << 10;

std::string alphabet_of(const StreamOptions& options) {
  std::string alphabet(options.nul ? 1 : 0, '\0');
  const int last = options.printable ? '~' : 255;
  for (int byte = options.printable ? ' ' : 1; byte <= last; ++byte) alphabet += static_cast<char>(byte);
  return alphabet;
}

}  // namespace

void fuzz_stream(const StreamOptions& options, const std::function<void(std::string_view)>& take) {
  const std::string alphabet = alphabet_of(options);
  Random random(options.seed);
  std::string piece;
  const auto put = [&](char byte) {
    piece += byte;
    if (piece.size() < piece_size) return;
    take(piece);
    piece.clear();
  };
  const auto put_random = [&](std::uint64_t count) {
    for (; count > 0; --count) put(alphabet[((random.next() >> 32) * alphabet.size()) >> 32]);
  };
  if (options.line_length == 0) {
    put_random(options.length);
  } else {
    for (std::uint64_t line = 0; line < options.length; ++line) {
      put_random(random.below(options.line_length));
      put('\n');
    }
  }
  if (!piece.empty()) take(piece);
}

std::string fuzz_stream(const StreamOptions& options) {
  std::string stream;
  fuzz_stream(options, [&stream](std::string_view piece) { stream += piece; });
  return stream;
}

std::string any_fuzz_stream(std::uint64_t seed, std::uint64_t bytes) {
  Random random(seed);
  const std::uint64_t magnitude = std::uint64_t{1} << random.below(std::bit_width(bytes >> 1) + 1);
  StreamOptions options;
  options.length = std::min(bytes, magnitude / 2 + random.below(magnitude + magnitude / 2));
  options.printable = random.below(2) == 0;
  options.nul = random.below(2) == 0;
  options.seed = random.next();
  if (random.below(2) == 0 && options.length > 1) {
    options.line_length = 1 + random.below(std::min<std::uint64_t>(options.length, 255));
    options.length /= options.line_length;
  }
  return fuzz_stream(options);
}

}  // namespace robust
