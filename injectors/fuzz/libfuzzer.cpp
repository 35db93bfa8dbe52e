#include "injectors/fuzz/libfuzzer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "sandbox/memory_file.h"
#include "typevalues/random.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

constexpr const char* given_inside = "/robust/corpus";
constexpr const char* found_inside = "/found";

std::string end_of(const Descriptor& file, off_t most) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  std::string content(static_cast<size_t>(std::min(status.st_size, most)), '\0');
  const ssize_t size =
      pread(file.get(), content.data(), content.size(), std::max<off_t>(status.st_size - most, 0));
  content.resize(static_cast<size_t>(std::max<ssize_t>(size, 0)));
  return content;
}

// The program may have left links and pipes there, and files with holes.
std::vector<std::string> contents_in(const Sandbox& sandbox, const fs::path& folder,
                                     std::initializer_list<std::string_view> prefixes) {
  off_t room = 64 << 20;
  std::vector<std::string> contents;
  const Descriptor opened = sandbox.open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  std::error_code gone;
  for (fs::directory_iterator entry(fmt::format("/proc/self/fd/{}", opened.get()), gone);
       !gone && entry != end(entry) && room > 0; entry.increment(gone)) {
    const std::string name = entry->path().filename();
    if (std::ranges::none_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }))
      continue;
    const Descriptor file = sandbox.open(folder / name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (file) room -= std::ssize(contents.emplace_back(end_of(file, room)));
  }
  return contents;
}

}  // namespace

// The sandbox's user may be another one. The parent keeps the others out.
CorpusFolder::CorpusFolder() {
  fs::create_directory(path());
  fs::permissions(path(), fs::perms(0755));
}

fs::path CorpusFolder::file_of(std::string_view input) const {
  return path() / fmt::format("{:016x}", hash_of(input));
}

// A libFuzzer that is starting must not meet a file that it cannot read yet.
void CorpusFolder::add(std::string_view input) const {
  const fs::path draft = parent_ / std::to_string(gettid());
  write_file(draft, input);
  fs::permissions(draft, fs::perms(0644));
  fs::rename(draft, file_of(input));
}

void CorpusFolder::remove(std::string_view input) const { fs::remove(file_of(input)); }

Harvest run_libfuzzer(Policy policy, Command command, const CorpusFolder& corpus,
                      std::chrono::milliseconds patience, const std::stop_token& stop) {
  policy.visible.push_back({corpus.path(), given_inside});
  policy.scratch.push_back({found_inside, 128 << 20, 1 << 16});
  command.arguments.insert(command.arguments.end(),
                           {"-reload=0", "-print_funcs=0", found_inside, given_inside});
  const Descriptor errors = memory_file("errors");
  command.descriptors[STDERR_FILENO] = errors.get();
  Sandbox sandbox(policy, command);
  const std::stop_callback kill(stop, [&sandbox] { sandbox.kill(); });
  Harvest harvest{.ending = sandbox.wait(patience)};
  if (!harvest.ending) {
    sandbox.kill();
    sandbox.wait(std::chrono::minutes(1));
  }
  harvest.corpus = contents_in(sandbox, found_inside, {""});
  harvest.failures = contents_in(sandbox, command.folder, {"crash-", "timeout-", "oom-"});
  harvest.said = end_of(errors, 256 << 10);
  return harvest;
}

}  // namespace robust
