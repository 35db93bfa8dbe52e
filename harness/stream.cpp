// `robust stream`: one random stream on stdout, with the flags of the original `fuzz` program.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <memory>
#include <random>
#include <thread>

#include "harness/subcommands.h"
#include "sandbox/descriptor.h"
#include "typevalues/c_text.h"
#include "typevalues/number.h"
#include "typevalues/random.h"
#include "typevalues/streams/fuzz_stream.h"

namespace robust {
namespace {

struct StreamCommand {
  StreamOptions stream{.seed = 1};
  bool all = false;
  bool show_seed = false;
  std::uint64_t modulus = 0;
  std::chrono::microseconds delay{0};
  std::string line_length;
  std::string record;
  std::string replay;
  std::string epilogue;
};

template <typename Number>
Number required_number(const std::string& text, const char* what) {
  const std::optional<Number> number = number_in<Number>(text);
  if (!number || !(static_cast<double>(*number) >= 0))
    throw std::runtime_error(fmt::format("\"{}\" is not {}", text, what));
  return *number;
}

Descriptor open_record(const StreamCommand& command) {
  if (command.record.empty()) return {};
  std::error_code absent;
  if (std::filesystem::equivalent(command.record, command.replay, absent)) {
    throw std::runtime_error("-o and -r name the same file, which would be lost");
  }
  return Descriptor(checked(open(command.record.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
                            "cannot write " + command.record));
}

int write_stream(const StreamCommand& command) {
  Descriptor replay;
  if (!command.replay.empty()) {
    replay = Descriptor(
        checked(open(command.replay.c_str(), O_RDONLY | O_CLOEXEC), "cannot read " + command.replay));
  }
  const Descriptor record = open_record(command);
  const auto put = [&](std::string_view piece) {
    const size_t step = command.delay.count() > 0 ? 1 : piece.size();
    for (size_t at = 0; at < piece.size(); at += step) {
      const auto bytes = std::as_bytes(std::span(piece.substr(at, step)));
      if (record && !write_all(record.get(), bytes)) throw_errno("cannot write " + command.record);
      if (!write_all(STDOUT_FILENO, bytes)) throw_errno("cannot write the stream");
      std::this_thread::sleep_for(command.delay);
    }
  };
  if (replay) {
    std::array<char, 64 << 10> piece{};
    while (const ssize_t size =
               checked(read(replay.get(), piece.data(), piece.size()), "cannot read " + command.replay)) {
      put({piece.data(), static_cast<size_t>(size)});
    }
  } else {
    if (command.show_seed) put(fmt::format("{}\n", command.stream.seed));
    fuzz_stream(command.stream, put);
  }
  put(c_unescaped(command.epilogue));
  return 0;
}

void settle(StreamCommand& command, const Options& options) {
  StreamOptions& stream = command.stream;
  if (command.all && stream.printable) throw std::runtime_error("give -a or -p, not both");
  if (options.was_given("-m") && command.modulus == 0) throw std::runtime_error("-m must be at least 1");
  if (command.modulus > 0) stream.seed %= command.modulus;
  if (options.was_given("-l")) {
    stream.line_length = command.line_length.empty()
                             ? 255
                             : required_number<std::uint64_t>(command.line_length, "a line length");
    if (stream.line_length == 0) throw std::runtime_error("-l must be at least 1");
  }
  if (!options.was_given("LENGTH")) stream.length = Random(~stream.seed).below(100'000);
}

}  // namespace

Action declare_stream(Options& options) {
  const auto command = std::make_shared<StreamCommand>();
  options.bytes("LENGTH", command->stream.length,
                "How many bytes, or lines with -l (default: up to 100,000, by the seed)");
  options.flag("-a,--all", command->all, "All bytes from 1 to 255 (the default)");
  options.flag("-p,--printable", command->stream.printable, "Only printable ASCII");
  options.flag("-0,--nul", command->stream.nul, "NUL bytes too");
  options.optional_text("-l,--lines", "[N]", command->line_length,
                        "Lines of random lengths below N (default: 255)");
  options.custom(
      "-s,--seed", "N|random",
      [command](const std::string& text) {
        command->stream.seed =
            text == "random" ? std::random_device()() : required_number<std::uint64_t>(text, "a seed");
      },
      "The same seed gives the same stream (default: 1)");
  options.count("-m,--modulus", command->modulus, "Take the seed modulo N");
  options.flag("-x,--show-seed", command->show_seed, "Print the seed as the first line");
  options.text("-o,--record", "FILE", command->record, "Write the stream to FILE as well");
  options.text("-r,--replay", "FILE", command->replay, "Send the content of FILE in place of random bytes");
  options.custom(
      "-d,--delay", "SECONDS",
      [command](const std::string& text) {
        const std::chrono::duration<double> delay(
            std::min(required_number<double>(text, "a number of seconds"), 1e9));
        command->delay = std::chrono::ceil<std::chrono::microseconds>(delay);
      },
      "Wait after each byte");
  options.text("-e,--epilogue", "TEXT", command->epilogue, "Send TEXT, with C's escapes, after the stream");
  return [command, &options] {
    settle(*command, options);
    return write_stream(*command);
  };
}

}  // namespace robust
