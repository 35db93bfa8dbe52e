// The ways to make the next input for a program.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "injectors/fuzz/corpus.h"
#include "typevalues/streams/grammar.h"
#include "typevalues/streams/shrinking.h"

namespace robust {

enum class Strategy : std::uint8_t {
  mutation,
  grammar,
  stream,       // One of FUZZ's, and short.
  long_stream,  // The same, up to the size given.
  extreme,      // Deep nesting or long repetition, up to the size given.
  options,      // Other options and variables.
};

struct Repertoire {
  const Grammar* values = nullptr;
  std::vector<const Grammar*> own_grammars;  // Those that the program is known to speak.
  std::vector<const Grammar*> all_grammars;
  std::vector<std::string> tokens;

  std::vector<std::string> options;  // These two are patterns of `values`.
  std::vector<std::string> variables;
  size_t largest = 0;
  bool two_files = false;
};

// `first` gives the options, and the bytes to mutate. `second` gives parts to put in.
Input next_input(const Repertoire& repertoire, Strategy strategy, const Corpus::Pick& first,
                 const Corpus::Pick& second, size_t size, Random& random);

// Takes away options, variables and bytes while `attempt` holds.
Input shrunk(Input input, const std::function<Trial(const Input&)>& attempt);

}  // namespace robust
