// Writes a file that appears whole or not at all, or stdout.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "sandbox/descriptor.h"

namespace robust {

class Output {
 public:
  enum class Existing : std::uint8_t { refuse, replace };

  Output() = default;  // Stdout.
  // A device or a pipe is written to, never replaced.
  explicit Output(const std::filesystem::path& path, Existing existing = Existing::replace);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();  // Without commit(), no file has changed.

  Output& operator<<(std::string_view text);
  void commit();

 private:
  void drain();

  std::string failure_ = "cannot write the output";
  Existing existing_ = Existing::replace;
  std::filesystem::path destination_;
  std::filesystem::path draft_;
  Descriptor file_;
  std::string buffer_;
};

void print_text(std::string_view text);  // On stdout.

// Stdout if the path is empty or `-`. A report may replace any file but a results file.
std::unique_ptr<Output> report_output(const std::string& path);
std::string format_by_ending(const std::filesystem::path& path);  // "junit" for report.xml; else "text".

// Throws unless new results may go there: nothing or an empty file is there, or any file if `overwrite`.
void check_room_for_results(const std::filesystem::path& path, bool overwrite);

// Puts the bytes of a database at `path`, after the same check.
void publish_results(const std::filesystem::path& path, std::string_view image, bool overwrite);

// Keeps other runs from writing the file while the descriptor is open. Throws if one does. Closing it drops
// all of SQLite's locks on the file in this process, so close the database first.
Descriptor lock_results(const std::filesystem::path& path);

}  // namespace robust
