// The inputs worth mutating: seeds, and those that were first to reach some code. Safe from any thread.
#pragma once

#include <chrono>
#include <mutex>
#include <set>
#include <vector>

#include "injectors/fuzz/input.h"
#include "typevalues/random.h"

namespace robust {

class Corpus {
 public:
  // False if it is there already, or if the corpus is full: 20,000 inputs or 16 MiB, not counting seeds.
  // `clues` are those of the code that it was first to reach.
  bool add(const Input& input, std::vector<std::string> clues, bool is_seed);

  struct Pick {
    size_t number = 0;
    Input input;  // Empty while the corpus is.
    std::vector<std::string> clues;
  };
  // Favours inputs that are short and have had little time, as new ones have.
  Pick pick(Random& random) const;
  void charge(const Pick& pick, std::chrono::microseconds time);

  size_t size() const;

 private:
  struct Entry {
    Input input;
    std::vector<std::string> clues;
    double burden = 0;
  };

  mutable std::mutex guard_;
  std::vector<Entry> entries_;
  std::set<std::uint64_t> hashes_;
  size_t bytes_ = 0;
};

}  // namespace robust
