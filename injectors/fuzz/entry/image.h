// Lays out the files that an entry point maps: a header, and tables that it refers to by offset.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "injectors/fuzz/entry/c/exchange.h"

namespace robust {

template <typename Header>
class FileImage {
 public:
  template <typename Items>
  extent add(const Items& items) {
    const auto bytes = std::as_bytes(std::span(items));
    bytes_.resize((bytes_.size() + 7) / 8 * 8);
    const extent added{static_cast<std::uint32_t>(bytes_.size()), static_cast<std::uint32_t>(items.size())};
    bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return added;
  }

  template <typename Words>
  extent add_words(const Words& words) {
    std::vector<extent> each;
    each.reserve(words.size());
    for (const std::string& word : words) each.push_back(add(word));
    return add(each);
  }

  std::string with(const Header& header) const {
    std::string bytes = bytes_;
    std::memcpy(bytes.data(), &header, sizeof header);
    return bytes;
  }

 private:
  std::string bytes_ = std::string(sizeof(Header), '\0');
};

}  // namespace robust
