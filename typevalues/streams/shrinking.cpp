#include "typevalues/streams/shrinking.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace robust {
namespace {

class Shrinking {
 public:
  Shrinking(std::string& bytes, const std::function<Trial(const std::string&)>& attempt)
      : bytes_(bytes), attempt_(attempt) {}

  bool stopped() const { return stopped_; }

  // From the end, since what follows a fault was often never read.
  void cut_pieces(size_t size, size_t step) {
    for (size_t end = bytes_.size(); end > 0 && !stopped_;) {
      const size_t start = end - std::min(end, size);
      end = cut(start, end) || start == 0 ? start : end - step;
    }
  }

  void cut_lines() {
    for (size_t end = bytes_.size(); end > 0 && !stopped_;) {
      const size_t start = end < 2 ? 0 : bytes_.rfind('\n', end - 2) + 1;
      if (end - start < bytes_.size()) cut(start, end);
      end = start;
    }
  }

 private:
  bool cut(size_t start, size_t end) {
    std::string smaller = bytes_.substr(0, start) + bytes_.substr(end);
    const Trial trial = attempt_(smaller);
    stopped_ = trial == Trial::no_more;
    if (trial == Trial::holds) bytes_ = std::move(smaller);
    return trial == Trial::holds;
  }

  std::string& bytes_;
  const std::function<Trial(const std::string&)>& attempt_;
  bool stopped_ = false;
};

}  // namespace

std::string shrunk(std::string bytes, const std::function<Trial(const std::string&)>& attempt) {
  constexpr size_t few_lines = 32;
  constexpr size_t short_input = 48;
  Shrinking shrinking(bytes, attempt);
  for (size_t before = SIZE_MAX; bytes.size() < before && !shrinking.stopped();) {
    before = bytes.size();
    bool lines_were_tried = false;
    for (size_t size = std::bit_ceil(bytes.size()) / 2; size > 1; size /= 2) {
      if (!lines_were_tried && static_cast<size_t>(std::ranges::count(bytes, '\n')) <= few_lines) {
        shrinking.cut_lines();
        lines_were_tried = true;
      }
      if (size < bytes.size()) shrinking.cut_pieces(size, size);
    }
    shrinking.cut_pieces(1, 1);
    // A word or an escape sequence can only go whole, and may start anywhere.
    if (bytes.size() < before || bytes.size() > short_input) continue;
    for (size_t size = 2; size <= 6; ++size) shrinking.cut_pieces(size, 1);
  }
  return bytes;
}

}  // namespace robust
