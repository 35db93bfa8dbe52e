#include "injectors/fuzz/repertoire.h"

#include <algorithm>

#include "injectors/fuzz/delivery.h"
#include "typevalues/streams/fuzz_stream.h"
#include "typevalues/streams/mutation.h"

namespace robust {
namespace {

constexpr size_t most_options = 6;

template <typename Item>
const Item& any_of(const std::vector<Item>& items, Random& random) {
  return items[random.below(items.size())];
}

const Grammar& any_grammar(const Repertoire& repertoire, Random& random) {
  const bool own = !repertoire.own_grammars.empty() && random.below(8) != 0;
  return *any_of(own ? repertoire.own_grammars : repertoire.all_grammars, random);
}

// Spaces in the pattern part words; those that it expands to do not.
std::vector<std::string> any_option(const Repertoire& repertoire, const Grammar::Source& source) {
  std::vector<std::string> words;
  for (std::string_view rest = any_of(repertoire.options, source.random); !rest.empty();) {
    const size_t end = std::min(rest.find(' '), rest.size());
    words.push_back(repertoire.values->expand(rest.substr(0, end), source));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return words;
}

template <typename Item>
void add_or_replace(std::vector<Item>& items, Item item, Random& random) {
  if (!items.empty() && (items.size() >= most_options || random.below(3) == 0)) {
    items.erase(items.begin() + static_cast<long>(random.below(items.size())));
  }
  items.insert(items.begin() + static_cast<long>(random.below(items.size() + 1)), std::move(item));
}

void vary_options(const Repertoire& repertoire, Input& input, const Grammar::Source& source) {
  Random& random = source.random;
  for (std::uint64_t left = 1 + random.below(2); left > 0; --left) {
    if (repertoire.options.empty() || (!repertoire.variables.empty() && random.below(4) == 0)) {
      add_or_replace(input.variables, repertoire.values->expand(any_of(repertoire.variables, random), source),
                     random);
    } else {
      add_or_replace(input.options, any_option(repertoire, source), random);
    }
  }
}

// Returns false once `attempt` wants no more.
template <typename Item>
bool drop_each(Input& input, std::vector<Item> Input::* list,
               const std::function<Trial(const Input&)>& attempt) {
  for (size_t i = (input.*list).size(); i-- > 0;) {
    Input fewer = input;
    (fewer.*list).erase((fewer.*list).begin() + static_cast<long>(i));
    const Trial trial = attempt(fewer);
    if (trial == Trial::no_more) return false;
    if (trial == Trial::holds) input = std::move(fewer);
  }
  return true;
}

}  // namespace

Input next_input(const Repertoire& repertoire, Strategy strategy, const Corpus::Pick& first,
                 const Corpus::Pick& second, size_t size, Random& random) {
  Input parent = first.input;
  const Grammar& grammar = any_grammar(repertoire, random);
  const Grammar::Source source{random, repertoire.tokens};
  const auto& clues = first.clues.empty() || random.below(4) == 0 ? second.clues : first.clues;
  const Material material{repertoire.tokens, clues, *repertoire.values, grammar, second.input.bytes};
  std::string& bytes = parent.bytes;
  const bool is_new = strategy != Strategy::mutation && strategy != Strategy::options;
  if (!is_new && bytes.empty()) bytes = grammar.sentence(source);
  size = std::min(size, repertoire.largest) >> (strategy == Strategy::extreme ? random.below(4) * 2 : 0);
  switch (strategy) {
    case Strategy::mutation: bytes = mutated(std::move(bytes), material, random); break;
    case Strategy::grammar: bytes = grammar.sentence(source); break;
    case Strategy::stream: bytes = any_fuzz_stream(random.next(), 512); break;
    case Strategy::long_stream: bytes = any_fuzz_stream(random.next(), size); break;
    case Strategy::options: vary_options(repertoire, parent, source); break;
    case Strategy::extreme:
      bytes = random.below(2) == 0 ? grammar.extreme_sentence(source, size)
                                   : stretched(std::move(bytes), size, random);
  }
  // Programs that take two files do most when those are alike.
  if (repertoire.two_files && is_new) bytes += std::string(file_separator) + mutated(bytes, material, random);
  if (bytes.size() > repertoire.largest) bytes.resize(repertoire.largest);
  return parent;
}

Input shrunk(Input input, const std::function<Trial(const Input&)>& attempt) {
  if (!drop_each(input, &Input::options, attempt) || !drop_each(input, &Input::variables, attempt))
    return input;
  input.bytes = shrunk(std::move(input.bytes), [&](const std::string& bytes) {
    return attempt({bytes, input.options, input.variables});
  });
  return input;
}

}  // namespace robust
