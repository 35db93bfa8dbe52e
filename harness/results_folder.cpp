#include "harness/results_folder.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ctime>

#include "reports/results.h"
#include "sandbox/descriptor.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

constexpr const char* folder = "robust-results";

std::vector<fs::path> newest_first() {
  std::vector<std::pair<fs::file_time_type, fs::path>> dated;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    std::error_code gone;
    if (entry.path().extension() != ".db" || !entry.is_regular_file(gone) || entry.file_size(gone) == 0)
      continue;
    // A run under way or killed has written its log last. Of a missing file, the time is the earliest.
    dated.emplace_back(
        std::max(entry.last_write_time(gone), fs::last_write_time(entry.path().string() + "-wal", gone)),
        entry.path());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw std::system_error(error, fmt::format("cannot read {}", folder));
  }
  std::ranges::sort(dated, std::greater());
  std::vector<fs::path> paths;
  paths.reserve(dated.size());
  for (const auto& [time, path] : dated) paths.push_back(path);
  return paths;
}

std::string stem_for(const RunDescription& run) {
  std::string subject = fs::path(run.subject.substr(0, run.subject.find(' '))).stem().string().substr(0, 40);
  std::erase_if(subject,
                [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_' && byte != '-'; });
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
  const std::string shard =
      run.shard.count > 1 ? fmt::format("-{}of{}", run.shard.index, run.shard.count) : "";
  return fmt::format("{}-{}-{}{}", run.job, subject, time.data(), shard);
}

}  // namespace

fs::path new_results_file(const RunDescription& run) {
  std::error_code error;
  fs::create_directory(folder, error);
  if (error) {
    throw std::runtime_error(
        fmt::format("cannot create {}: {} (name a results file with -o)", folder, error.message()));
  }
  const std::string stem = stem_for(run);
  for (unsigned number = 1;; ++number) {
    fs::path path = fs::path(folder) / (number == 1 ? stem + ".db" : fmt::format("{}-{}.db", stem, number));
    if (Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) return path;
    if (errno != EEXIST) throw_errno("cannot write " + path.string());
  }
}

fs::path newest_results() {
  const std::vector<fs::path> paths = newest_first();
  if (paths.empty())
    throw std::runtime_error(fmt::format("there are no results under {}/: name a results file", folder));
  return paths.front();
}

fs::path newest_unfinished_results(const RunDescription& run) {
  std::string nearest;
  for (const fs::path& path : newest_first()) {
    std::string obstacle;
    try {
      const Results results(path);
      if (results.finished() || results.run().job != run.job) continue;
      const std::string reason = obstacle_to_resuming(results.run(), run);
      if (reason.empty()) return path;
      obstacle = fmt::format("in {}, {}", path.string(), reason);
    } catch (const std::runtime_error& error) {
      obstacle = error.what();
    }
    if (nearest.empty()) nearest = " (" + obstacle + ")";
  }
  throw std::runtime_error(
      fmt::format("--resume: {}/ holds no unfinished run like this one{}", folder, nearest));
}

}  // namespace robust
