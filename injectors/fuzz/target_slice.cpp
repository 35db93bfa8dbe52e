#include "injectors/fuzz/target_slice.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <climits>

#include "typevalues/random.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

std::uint64_t last_number_after(std::string_view text, std::string_view label) {
  std::uint64_t number = 0;
  for (size_t at = text.rfind(label); at != std::string_view::npos;
       at = at == 0 ? text.npos : text.rfind(label, at - 1)) {
    if (std::from_chars(text.data() + at + label.size(), text.data() + text.size(), number).ec == std::errc())
      break;
  }
  return number;
}

// A sanitizer's run time prints each frame as "    #3 0x55d0c1  (/path/module+0x10c1)".
std::uint64_t signature_in(std::string_view report) {
  constexpr int depth = 8;
  std::uint64_t signature = 0;
  size_t at = 0;
  for (int frame = 0; frame < depth; ++frame) {
    at = report.find("+0x", report.find(fmt::format("    #{} 0x", frame), at));
    if (at == std::string_view::npos) break;
    signature = hash_of(report.substr(at, report.find(')', at) - at), signature);
  }
  return signature;
}

}  // namespace

TargetHarvest run_target(const Stage& stage, const FuzzTarget& target, const CorpusFolder& corpus,
                         const TargetSlice& slice, const std::stop_token& stop) {
  Policy policy{.system_root = stage.system_root, .visible = stage.visible, .adaptable = true};
  policy.scratch.push_back({run_folder, 256 << 20});
  // libFuzzer looks at its memory only once a second, and saves the input if it sees the excess first.
  policy.limits.memory = 2 * stage.memory + (256 << 20);
  const auto seconds = [](std::chrono::milliseconds time) { return std::max<std::int64_t>(time / 1s, 1); };
  Command command{
      .arguments = {stage.program.path, "-close_fd_mask=3", "-print_final_stats=1", "-detect_leaks=0",
                    fmt::format("-seed={}", slice.seed % INT_MAX + 1),
                    fmt::format("-timeout={}", seconds(slice.timeout)),
                    fmt::format("-rss_limit_mb={}", stage.memory >> 20), "-malloc_limit_mb=2000000000",
                    // It stops in the second after that.
                    fmt::format("-max_total_time={}", seconds(slice.time - 1s))},
      .environment = stage.environment,
      .folder = run_folder};
  if (slice.most_runs < INT_MAX) command.arguments.push_back(fmt::format("-runs={}", slice.most_runs));
  command.arguments.insert(command.arguments.end(), target.flags.begin(), target.flags.end());
  TargetHarvest harvest{run_libfuzzer(std::move(policy), std::move(command), corpus, slice.most_time, stop)};
  harvest.runs = std::max(last_number_after(harvest.said, "stat::number_of_executed_units: "),
                          last_number_after(harvest.said, "\n#"));
  harvest.signature = signature_in(harvest.said);
  harvest.edges = last_number_after(harvest.said, " cov: ");
  return harvest;
}

}  // namespace robust
