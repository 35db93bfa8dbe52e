// Which basic blocks of a program's modules have been reached. All workers on the program share one.
#pragma once

#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "injectors/fuzz/c/protocol.h"
#include "injectors/fuzz/code_map.h"

namespace robust {

using Block = ::block;

struct CoveredModule {
  std::string path;  // In the sandbox.
  std::vector<std::uint32_t> blocks;
  std::vector<Clue> clues;
};

class Coverage {
 public:
  // The program's own file or any library. Add them all before other threads use this.
  void add(CoveredModule module);
  const std::vector<CoveredModule>& modules() const { return modules_; }

  // Those of `blocks` that no run has been credited with, sorted and each once.
  std::vector<Block> uncredited(std::span<const Block> blocks) const;
  void credit(std::span<const Block> blocks);
  // What has been credited beyond the first `count`.
  std::vector<Block> credited_after(size_t count) const;

  // A run that crashes or hangs is never credited, so that one that ends well can still find its blocks.
  // Returns whether no run at all had reached one of these.
  bool note_failure(std::span<const Block> blocks);

  // What these blocks compare with: the input that reached them is likely to go further with one of those.
  std::vector<std::string> clues_in(std::span<const Block> blocks) const;

  size_t reached() const;
  size_t total() const;

 private:
  enum class State : std::uint8_t { unreached, reached_by_failure, credited };

  std::vector<CoveredModule> modules_;
  mutable std::mutex guard_;
  std::vector<std::vector<State>> states_;
  std::vector<Block> credited_;
};

// Whether all of `wanted`, which is sorted, are among `blocks`.
bool holds_all(std::vector<Block> blocks, const std::vector<Block>& wanted);

}  // namespace robust
