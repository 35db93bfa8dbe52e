// Which of a program's files are covered, and what their code offers the search.
#pragma once

#include "injectors/fuzz/repertoire.h"
#include "injectors/fuzz/supervisor.h"

namespace robust {

struct LoadedModule {
  std::string inside;
  std::filesystem::path host;
  bool is_named = false;
};

// Of those that traced runs loaded: the program and its libraries, but not the run time's unless `cover`
// names them. Of a user's own build, only what the user built.
std::vector<LoadedModule> modules_to_cover(const Stage& stage, const std::vector<Observed>& probes,
                                           const std::vector<std::string>& cover);

enum class Mapping : std::uint8_t { none, tokens, blocks };

// Returns the tokens of the first, which is the program itself.
std::vector<std::string> map_modules(const std::vector<LoadedModule>& modules, Mapping mapping,
                                     Coverage& coverage, Repertoire& repertoire);

}  // namespace robust
