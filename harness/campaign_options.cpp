#include <fmt/core.h>

#include <cstdlib>

#include "harness/campaign.h"
#include "harness/gating.h"
#include "typevalues/number.h"

namespace robust {
namespace {

constexpr std::uint64_t most_jobs = 4096;

// 0 if it is not a number from 1 to `most`.
std::uint64_t number_up_to(std::string_view text, std::uint64_t most) {
  const std::uint64_t number = number_in<std::uint64_t>(text).value_or(0);
  return number <= most ? number : 0;
}

Shard shard_in(std::string_view text) {
  const size_t slash = text.find('/');
  const std::uint64_t count =
      slash == std::string_view::npos ? 0 : number_up_to(text.substr(slash + 1), Shard::most);
  const std::uint64_t index = number_up_to(text.substr(0, slash), count);
  if (index == 0)
    throw std::runtime_error(fmt::format("\"{}\" is not I/N with I from 1 to N, such as 2/8", text));
  return {index, count};
}

}  // namespace

void CampaignOptions::declare(Options& options) {
  options.text("-o,--output", "RESULTS", output,
               "The results file (default: a new one under robust-results/)");
  options.flag("--overwrite", overwrite, "Replace the results file if it exists");
  options.flag("--resume", resume,
               "Go on with the results file, or with the newest unfinished run like this one");
  const auto read_jobs = [this](const std::string& text) {
    jobs = static_cast<unsigned>(number_up_to(text, most_jobs));
    if (jobs == 0)
      throw std::runtime_error(fmt::format("\"{}\" is not a number from 1 to {}", text, most_jobs));
  };
  options.custom(
      "-j,--jobs", "N", read_jobs,
      "Cases to run at once (default: all cores, or fewer if a container has no --memory for each)");
  options.once_read([this, &options] {
    const unsigned affordable = available_capacity().jobs(memory);
    if (options.was_given("--jobs") || affordable >= jobs) return;
    fmt::print(stderr,
               "robust: the container's memory allows --jobs {}, not {}; a lower --memory allows more\n",
               affordable, jobs);
    jobs = affordable;
  });
  options.count("--seed", seed, "The seed of every random choice (default: 1)");
  options.custom(
      "--shard", "I/N", [this](const std::string& text) { shard = shard_in(text); },
      "Run only the Ith of N parts; `robust merge` joins them");
  options.duration("--timeout", timeout, "The time that one case may take");
  options.bytes("--memory", memory, "The memory that one case may use");
  options.texts("--env", "NAME[=VALUE]", env, "Set a variable in the sandbox, or pass yours on");
  options.texts("--read", "PATH", read, "Make a file or folder visible in the sandbox, read-only");
  declare_baseline(options, baseline);
  declare_fail_on(options, fail_on);
}

std::vector<std::string> CampaignOptions::environment() const {
  std::vector<std::string> variables;
  for (const std::string& given : env) {
    if (given.empty() || given.front() == '=')
      throw std::runtime_error(fmt::format("--env: \"{}\" has no name", given));
    if (given.find('=') != std::string::npos) {
      variables.push_back(given);
    } else if (const char* value = std::getenv(given.c_str())) {
      variables.push_back(given + '=' + value);
    } else {
      throw std::runtime_error(fmt::format("--env: {0} is not set (give {0}=VALUE)", given));
    }
  }
  return variables;
}

std::vector<std::filesystem::path> CampaignOptions::readable() const {
  std::vector<std::filesystem::path> paths;
  for (const std::string& given : read) {
    std::error_code error;
    if (!std::filesystem::exists(std::filesystem::status(given, error))) {
      throw std::runtime_error(fmt::format("--read: {}: {}", given, error.message()));
    }
    const std::filesystem::path path = std::filesystem::absolute(given).lexically_normal();
    paths.push_back(path.has_filename() ? path : path.parent_path());
  }
  return paths;
}

}  // namespace robust
