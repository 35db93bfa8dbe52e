#include "reports/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <optional>
#include <thread>

#include "reports/database.h"

namespace robust {
namespace {

constexpr size_t buffer_size = 1 << 16;

// Nothing if there is no such file. Any other failure throws, so that it is not taken for absence.
std::optional<struct stat> status_of(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) return status;
  if (errno != ENOENT) throw_errno("cannot write " + path.string());
  return std::nullopt;
}

}  // namespace

Output::Output(const std::filesystem::path& path, Existing existing)
    : failure_("cannot write " + path.string()), existing_(existing) {
  const auto status = status_of(path);
  // /dev/stdout can lead to a regular file, which the shell has open.
  const bool is_descriptor = path.native().starts_with("/dev/std") || path.native().starts_with("/dev/fd/") ||
                             path.native().starts_with("/proc/");
  if (status && (!S_ISREG(status->st_mode) || is_descriptor)) {
    file_ = Descriptor(checked(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), failure_));
    return;
  }
  if (status) checked(eaccess(path.c_str(), W_OK), failure_);
  destination_ = std::filesystem::weakly_canonical(path);
  const auto draft =
      destination_.parent_path() /
      fmt::format(".robust-{}-{:x}", getpid(), std::hash<std::string>()(destination_) ^ std::time(nullptr));
  const mode_t mode = status ? status->st_mode & 0777 : 0666;
  file_ = Descriptor(checked(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), failure_));
  draft_ = draft;
}

Output::~Output() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

Output& Output::operator<<(std::string_view text) {
  for (size_t at = 0; at < text.size(); at += buffer_size) {
    buffer_ += text.substr(at, buffer_size);
    if (buffer_.size() >= buffer_size) drain();
  }
  return *this;
}

void Output::drain() {
  if (!write_all(file_ ? file_.get() : STDOUT_FILENO, std::as_bytes(std::span(buffer_))))
    throw_errno(failure_);
  buffer_.clear();
}

void Output::commit() {
  drain();
  if (draft_.empty()) return;
  checked(fsync(file_.get()), failure_);
  checked(close(file_.release()), failure_);
  const unsigned flags = existing_ == Existing::refuse ? RENAME_NOREPLACE : 0;
  if (renameat2(AT_FDCWD, draft_.c_str(), AT_FDCWD, destination_.c_str(), flags) != 0) {
    // NFS has no RENAME_NOREPLACE, but a link is refused in the same way.
    if (errno != EINVAL || flags == 0) throw_errno(failure_);
    checked(link(draft_.c_str(), destination_.c_str()), failure_);
    return;
  }
  draft_.clear();
}

void print_text(std::string_view text) {
  std::fflush(stdout);
  (Output() << text).commit();
}

std::unique_ptr<Output> report_output(const std::string& path) {
  if (path.empty() || path == "-") return std::make_unique<Output>();
  if (is_database(path))
    throw std::runtime_error(path + " is a results file: name another file for the report");
  return std::make_unique<Output>(path);
}

std::string format_by_ending(const std::filesystem::path& path) {
  for (const std::string format : {"html", "json", "csv", "tap"}) {
    if (path.extension() == '.' + format) return format;
  }
  return path.extension() == ".xml" ? "junit" : "text";
}

void check_room_for_results(const std::filesystem::path& path, bool overwrite) {
  const auto status = status_of(path);
  if (!status) return;
  if (!S_ISREG(status->st_mode)) {
    throw std::runtime_error(
        fmt::format("cannot write results to {}: it is not a regular file", path.string()));
  }
  if (status->st_size > 0 && !overwrite) {
    throw std::runtime_error(fmt::format("{} exists: name another file, or give --overwrite", path.string()));
  }
}

void publish_results(const std::filesystem::path& path, std::string_view image, bool overwrite) {
  check_room_for_results(path, overwrite);
  const bool exists = status_of(path).has_value();
  const Descriptor lock = exists ? lock_results(path) : Descriptor();
  Output file(path, exists ? Output::Existing::replace : Output::Existing::refuse);
  file << image;
  remove_journals(path);
  file.commit();
}

Descriptor lock_results(const std::filesystem::path& path) {
  const std::string failure = "cannot write " + path.string();
  Descriptor file(checked(open(path.c_str(), O_RDWR | O_CLOEXEC), failure));
  // SQLite locks other bytes. The children of a run that was just killed may hold this one a moment longer.
  struct flock first_byte{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1};
  for (int tries = 0; fcntl(file.get(), F_OFD_SETLK, &first_byte) != 0; ++tries) {
    if (errno != EAGAIN && errno != EACCES) throw_errno(failure);
    if (tries == 100) throw std::runtime_error(path.string() + " is being written by another run");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return file;
}

}  // namespace robust
