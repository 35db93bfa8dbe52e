#include "injectors/fuzz/entry/guidance.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "classifiers/program_site.h"
#include "injectors/calls/toolchain.h"
#include "injectors/fuzz/clang.h"
#include "injectors/fuzz/code_map.h"
#include "injectors/fuzz/entry/image.h"
#include "sandbox/memory_file.h"

namespace robust {
namespace {

bool is_of_c_library(const Contract& contract) {
  return std::ranges::all_of(contract.libraries, [](const std::string& library) {
    return std::ranges::count(usual_libraries, library) > 0;
  });
}

std::vector<entry_block> blocks_of(const CodeMap& map, std::vector<std::string>& clues) {
  std::vector<entry_block> blocks;
  auto clue = map.clues.begin();
  for (size_t i = 0; i <= map.blocks.size(); ++i) {
    const std::uint32_t offset = i < map.blocks.size() ? map.blocks[i] : UINT32_MAX;
    for (; clue != map.clues.end() && clue->offset < offset; ++clue) clues.push_back(clue->bytes);
    blocks.push_back({offset, static_cast<std::uint32_t>(clues.size())});
  }
  return blocks;
}

}  // namespace

Guidance guidance_for(const LoadedCode& loaded, std::span<const Contract> contracts,
                      const std::vector<std::string>& cover, bool is_blind) {
  for (const std::string& start : cover) {
    const auto is_it = [&](const LoadedCode::Object& library) {
      return is_named_by({start}, library.inside);
    };
    if (std::ranges::none_of(loaded.libraries(), is_it))
      throw std::runtime_error("--cover: the suite's functions load no library named " + start);
  }
  const bool tests_c_library = std::ranges::any_of(contracts, is_of_c_library);
  Guidance guidance;
  FileImage<entry_code> image;
  std::vector<entry_module> modules;
  std::vector<std::string> clues;
  std::set<std::string> words;
  for (const LoadedCode::Object& library : loaded.libraries()) {
    const std::string name = library.inside.filename();
    const bool is_own = !is_runtime_module(name) && name.find(".so") != std::string::npos;
    const bool is_tested = tests_c_library && is_named_by({"libc.so", "libc-2", "libm.so", "libm-2"}, name);
    if (!is_own && !is_tested && !is_named_by(cover, name)) continue;
    const CodeMap map = read_code_map(library.host, !is_blind);
    if (is_own) words.insert(map.tokens.begin(), map.tokens.end());
    if (is_own && instrumentation_of({&library.host, 1}).counts_edges) {
      guidance.instrumented.push_back(name);
      for (const Clue& clue : map.clues) words.insert(clue.bytes);
    } else if (!map.blocks.empty()) {
      guidance.with_breakpoints.push_back(name);
      modules.push_back({image.add(name + '\0').offset, image.add(blocks_of(map, clues))});
      --modules.back().blocks.count;
    }
  }
  const entry_code code{image.add(modules), image.add_words(clues), image.add_words(words)};
  guidance.code = memory_file("code", image.with(code));
  return guidance;
}

}  // namespace robust
