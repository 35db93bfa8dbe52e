#include "typevalues/streams/grammar.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>
#include <utility>

#include "typevalues/toml_file.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_files = 64;
constexpr size_t tallest_rule = 200;

fs::path file_of(const std::string& name, const fs::path& beside, const fs::path& built_in) {
  if (names_toml_file(name)) return beside / name;
  if (fs::exists(built_in / (name + ".toml"))) return built_in / (name + ".toml");
  throw std::runtime_error(
      fmt::format("unknown grammar \"{}\"{}", name, suggestion(name, Grammar::names_in(built_in))));
}

bool is_name(std::string_view text) {
  return !text.empty() && text.front() >= 'a' && text.front() <= 'z' &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

// <xff> is the byte 255, which a TOML string cannot hold.
std::optional<char> byte_named(std::string_view name) {
  unsigned char byte = 0;
  if (name == "lt") return '<';
  if (name.size() != 3 || name[0] != 'x') return std::nullopt;
  if (std::from_chars(&name[1], name.data() + name.size(), byte, 16).ptr != name.data() + name.size())
    return {};
  return static_cast<char>(byte);
}

}  // namespace

class Grammar::Expansion {
 public:
  Expansion(const Grammar& grammar, const Source& source, size_t extreme_bytes = 0)
      : rules_(grammar.rules_),
        random_(source.random),
        tokens_(source.tokens),
        fuel_(size_t{8} << random_.below(5)),
        extreme_bytes_(extreme_bytes) {}

  std::string text;

  bool is_extreme() const { return extreme_bytes_ == 0; }

  void add_rule(size_t number, size_t depth) {
    const Rule& rule = rules_[number];
    const bool is_free = fuel_ > 0 && depth < 16;
    if (fuel_ > 0) --fuel_;
    const Alternative& any = rule.alternatives[random_.below(rule.alternatives.size())];
    const bool is_leaf = std::ranges::count(any, Piece::Kind::rule, &Piece::kind) == 0;
    const Alternative& chosen = is_free || is_leaf ? any : rule.alternatives[rule.shortest];
    const auto itself = std::ranges::find_if(chosen, [number](const Piece& piece) {
      return piece.kind == Piece::Kind::rule && piece.rule == number;
    });
    if (itself == chosen.end() || !goes_to_extreme(2)) return add(chosen, depth + 1);
    const size_t bytes = std::exchange(extreme_bytes_, 0);
    const std::string before = apart({chosen.begin(), itself}, depth + 1);
    const std::string after = apart({itself + 1, chosen.end()}, depth + 1);
    const size_t times = bytes / std::max<size_t>(before.size() + after.size(), 1);
    repeat(before, times);
    add_rule(number, depth + 1);
    repeat(after, times);
  }

  void add(std::span<const Piece> pieces, size_t depth) {
    // A few short rules can stand for more text than there is memory.
    constexpr size_t most_steps = 1 << 21;
    constexpr size_t most_bytes = 16 << 20;
    for (const Piece& piece : pieces) {
      if (++steps_ > most_steps || text.size() > most_bytes) return;
      if (piece.repeat != '\0' && piece.repeat != '?' && fuel_ > 0 && goes_to_extreme(12)) {
        const size_t bytes = std::exchange(extreme_bytes_, 0);
        const Piece once{piece.kind, piece.text, piece.rule};
        const std::string one = apart({&once, 1}, depth);
        repeat(one, bytes / std::max<size_t>(one.size(), 1));
      }
      for (size_t count = count_of(piece); count > 0; --count) add_once(piece, depth);
    }
  }

 private:
  bool goes_to_extreme(std::uint64_t odds) { return extreme_bytes_ > 0 && random_.below(odds) == 0; }

  // The few rules that are repeated so often are kept short.
  std::string apart(std::span<const Piece> pieces, size_t depth) {
    std::string outer = std::exchange(text, "");
    const size_t fuel = std::exchange(fuel_, random_.below(3));
    add(pieces, depth);
    fuel_ = fuel;
    return std::exchange(text, std::move(outer));
  }

  void repeat(const std::string& part, size_t times) {
    for (; times > 0; --times) text += part;
  }

  size_t count_of(const Piece& piece) {
    const size_t least = piece.repeat == '\0' || piece.repeat == '+' ? 1 : 0;
    if (piece.repeat == '\0' || (fuel_ == 0 && piece.kind == Piece::Kind::rule)) return least;
    return least + random_.below(piece.repeat == '?' ? 2 : 2 + random_.below(6));
  }

  void add_once(const Piece& piece, size_t depth) {
    switch (piece.kind) {
      case Piece::Kind::text: text += piece.text; break;
      case Piece::Kind::rule: add_rule(piece.rule, depth); break;
      case Piece::Kind::token: text += tokens_.empty() ? "a" : tokens_[random_.below(tokens_.size())]; break;
      case Piece::Kind::byte: text += static_cast<char>(random_.below(256)); break;
      case Piece::Kind::printable: text += static_cast<char>(' ' + random_.below(95)); break;
    }
  }

  const std::vector<Rule>& rules_;
  Random& random_;
  std::span<const std::string> tokens_;
  size_t fuel_;  // How many more rules may choose freely, before all take the shortest way to an end.
  size_t extreme_bytes_;
  size_t steps_ = 0;
};

std::vector<std::string> Grammar::names_in(const fs::path& built_in) {
  std::vector<std::string> names;
  for (const fs::path& file : toml_files_in(built_in)) names.push_back(file.stem());
  return names;
}

// A file's rules replace those of the same name in the grammars that it uses.
void Grammar::gather(const fs::path& file, const fs::path& built_in, size_t& files,
                     std::vector<Toml>& rules) {
  const Toml document = Toml::read(file);
  document.allow_only({"uses", "rules"});
  for (const std::string& used : document.texts("uses")) {
    if (++files == most_files)
      document.at("uses").fail(
          fmt::format("grammars use each other in a circle, or more than {} times", most_files));
    fs::path other;
    try {
      other = file_of(used, file.parent_path(), built_in);
    } catch (const std::runtime_error& error) {
      document.at("uses").fail(error.what());
    }
    gather(other, built_in, files, rules);
  }
  if (!document.at("rules").is_table()) document.at("rules").fail("\"rules\" must be a table");
  for (const Toml& rule : document.items("rules")) {
    const std::string& name = rule.key();
    if (!is_name(name)) rule.fail("a rule's name is made of small letters, digits and underscores");
    if (name == "token" || name == "byte" || name == "printable" || byte_named(name)) {
      rule.fail(fmt::format("<{}> is built in, so a rule cannot have that name", name));
    }
    const auto [known, is_new] = names_.try_emplace(name, rules.size());
    if (is_new) rules.push_back(rule);
    rules[known->second] = rule;
  }
}

Grammar::Alternative Grammar::parse(std::string_view pattern) const {
  Alternative pieces;
  while (!pattern.empty()) {
    const size_t end = pattern.front() == '<' ? pattern.find_first_of("<>", 1) : std::string_view::npos;
    std::string_view name =
        end != std::string_view::npos && pattern[end] == '>' ? pattern.substr(1, end - 1) : "";
    Piece piece;
    if (name.ends_with('?') || name.ends_with('*') || name.ends_with('+')) {
      piece.repeat = name.back();
      name.remove_suffix(1);
    }
    if (!is_name(name)) {
      const size_t size = std::min(pattern.find('<', 1), pattern.size());
      pieces.push_back({.text = std::string(pattern.substr(0, size))});
      pattern.remove_prefix(size);
      continue;
    }
    pattern.remove_prefix(end + 1);
    if (const auto rule = names_.find(name); rule != names_.end()) {
      piece.kind = Piece::Kind::rule;
      piece.rule = rule->second;
    } else if (const auto byte = byte_named(name)) {
      piece.text = *byte;
    } else if (name == "token" || name == "byte" || name == "printable") {
      piece.kind = name == "token"  ? Piece::Kind::token
                   : name == "byte" ? Piece::Kind::byte
                                    : Piece::Kind::printable;
    } else {
      std::vector<std::string> known{"token", "byte", "printable"};
      for (const auto& each : names_) known.push_back(each.first);
      throw std::runtime_error(
          fmt::format("unknown rule <{}>{}; a plain < is written <lt>", name, suggestion(name, known)));
    }
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

// Finds the alternative of each rule that takes the fewest expansions to end.
void Grammar::find_shortest(const std::vector<Toml>& written) {
  constexpr size_t most_steps = 1 << 20;
  std::vector<size_t> steps(rules_.size(), most_steps);
  bool changed = true;
  for (size_t height = 0; changed && height < tallest_rule; ++height) {
    const std::vector<size_t> lower = steps;
    for (size_t number = 0; number < rules_.size(); ++number) {
      for (size_t choice = 0; choice < rules_[number].alternatives.size(); ++choice) {
        size_t sum = 1;
        for (const Piece& piece : rules_[number].alternatives[choice]) {
          if (piece.kind == Piece::Kind::rule && piece.repeat != '?' && piece.repeat != '*')
            sum += lower[piece.rule];
        }
        if (sum >= steps[number]) continue;
        steps[number] = sum;
        rules_[number].shortest = choice;
      }
    }
    changed = steps != lower;
  }
  for (size_t number = 0; number < rules_.size(); ++number) {
    if (steps[number] < most_steps) continue;
    written[number].fail(fmt::format("<{}> never comes to an end, or only after {} levels or {} rules",
                                     written[number].key(), tallest_rule, most_steps));
  }
}

Grammar Grammar::read(const std::string& name, const fs::path& built_in) {
  Grammar grammar;
  std::vector<Toml> written;
  size_t files = 0;
  grammar.gather(file_of(name, "", built_in), built_in, files, written);
  if (!grammar.names_.contains("start"))
    throw std::runtime_error(name + ": the grammar has no rule named \"start\"");
  for (const Toml& rule : written) {
    std::vector<Alternative>& alternatives = grammar.rules_.emplace_back().alternatives;
    for (const std::string& pattern : rule.texts()) {
      try {
        alternatives.push_back(grammar.parse(pattern));
      } catch (const std::runtime_error& error) {
        rule.fail(error.what());
      }
    }
    if (alternatives.empty()) rule.fail(fmt::format("<{}> has no alternatives", rule.key()));
  }
  grammar.find_shortest(written);
  return grammar;
}

std::string Grammar::sentence(const Source& source) const {
  Expansion expansion(*this, source);
  expansion.add_rule(names_.find("start")->second, 0);
  return std::move(expansion.text);
}

std::string Grammar::extreme_sentence(const Source& source, size_t bytes) const {
  for (int attempt = 0;; ++attempt) {
    Expansion expansion(*this, source, bytes);
    expansion.add_rule(names_.find("start")->second, 0);
    if (expansion.is_extreme() || attempt == 20) return std::move(expansion.text);
  }
}

std::string Grammar::fragment(const Source& source) const {
  Expansion expansion(*this, source);
  expansion.add_rule(source.random.below(rules_.size()), 12);
  return std::move(expansion.text);
}

std::string Grammar::expand(std::string_view pattern, const Source& source) const {
  Expansion expansion(*this, source);
  expansion.add(parse(pattern), 8);
  return std::move(expansion.text);
}

}  // namespace robust
