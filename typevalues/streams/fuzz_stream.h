// The random stream of FUZZ (Miller, Fredriksen and So, 1990): a pure function of its options.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace robust {

struct StreamOptions {
  std::uint64_t length = 0;       // In bytes, or in lines if line_length is not 0.
  bool printable = false;         // Only the bytes from ' ' to '~', not all from 1 to 255.
  bool nul = false;               // The byte 0 too.
  std::uint64_t line_length = 0;  // Each line has fewer bytes than this before its '\n'.
  std::uint64_t seed = 0;
};

std::string fuzz_stream(const StreamOptions& options);

// The same bytes, handed over in pieces, so that memory does not grow with the length.
void fuzz_stream(const StreamOptions& options, const std::function<void(std::string_view)>& take);

// One of FUZZ's kinds of stream, chosen by the seed, of at most `bytes` bytes. Each order of magnitude of
// length is about as likely as the others.
std::string any_fuzz_stream(std::uint64_t seed, std::uint64_t bytes);

}  // namespace robust
