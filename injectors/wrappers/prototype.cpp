#include "injectors/wrappers/prototype.h"

#include <algorithm>
#include <optional>

namespace robust {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_qualifier(std::string_view word) {
  return is_among(word, {"const", "volatile", "__const", "_Atomic"});
}

bool is_type_word(std::string_view word) {
  return is_among(word, {"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned",
                         "_Bool", "_Complex", "__int128", "__signed__"});
}

bool says_nothing_of_the_type(std::string_view word) {
  return is_among(word, {"extern", "inline", "__inline", "__inline__", "__extension__", "register",
                         "restrict", "__restrict", "__restrict__", "_Noreturn", "_Nullable", "_Nonnull"});
}

std::string joined(Tokens tokens) {
  std::string text;
  for (const CToken& token : tokens) {
    const bool is_tight = text.empty() || is_among(token.text, {")", "[", "]", ",", "."}) ||
                          text.ends_with('(') || text.ends_with('[') || text.ends_with('*') ||
                          (token.text == "(" && text.ends_with(')'));
    text.append(is_tight ? "" : " ").append(token.text);
  }
  return text;
}

// Where a parameter's name stands, or would.
size_t place_of_name(Tokens tokens) {
  bool has_type = false;
  size_t at = 0;
  for (; at < tokens.size(); ++at) {
    const std::string_view word = tokens[at].text;
    if (is_among(word, {"struct", "union", "enum"})) {
      has_type = true;
      ++at;
    } else if (is_among(word, {"__typeof__", "__typeof", "typeof"})) {
      has_type = true;
      at = closing_of(tokens, at + 1);
    } else if (is_type_word(word) || (!has_type && is_c_name(word) && !is_qualifier(word))) {
      has_type = true;
    } else if (!is_qualifier(word) && word != "*" &&
               (word != "(" || at + 1 == tokens.size() || tokens[at + 1].text != "*")) {
      break;
    }
  }
  return std::min(at, tokens.size());
}

// An array or a function becomes the pointer that is really passed.
std::string parameter_type(Tokens tokens) {
  const size_t name = place_of_name(tokens);
  Tokens rest = tokens.subspan(name);
  if (!rest.empty() && is_c_name(rest[0].text)) rest = rest.subspan(1);
  std::string type = joined(tokens.first(name));
  if (rest.empty() || rest[0].text == ")") return type + joined(rest);
  if (rest[0].text == "[") rest = rest.subspan(std::min(closing_of(rest, 0) + 1, rest.size()));
  return rest.empty() ? type + " *" : type + " (*)" + joined(rest);
}

// Takes out attributes and assembler labels, once it has noted what they say.
std::vector<CToken> bare(Tokens tokens, Prototype& prototype) {
  std::vector<CToken> kept;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view word = tokens[at].text;
    const bool is_label = is_among(word, {"__asm__", "__asm", "asm"});
    if (word == "_Noreturn") prototype.returns = false;
    if (!is_label && !is_among(word, {"__attribute__", "__attribute"})) {
      if (!says_nothing_of_the_type(word)) kept.push_back(tokens[at]);
      continue;
    }
    for (const size_t end = closing_of(tokens, at + 1); at < end && at + 1 < tokens.size();) {
      const CToken& inner = tokens[++at];
      if (is_among(inner.text, {"noreturn", "__noreturn__"})) prototype.returns = false;
      if (is_label && inner.kind == CToken::Kind::quoted)
        prototype.symbol += inner.text.substr(1, inner.text.size() - 2);
    }
  }
  return kept;
}

struct Declarator {
  std::string_view name;
  size_t first = 0;    // Of its tokens.
  size_t opening = 0;  // Of its parameters.
};

// `name(` or `(name)(`, but not `type (*`.
std::optional<Declarator> declarator_in(Tokens tokens) {
  for (size_t at = 1; at + 2 < tokens.size(); ++at) {
    const std::string_view word = tokens[at].text;
    if (!is_c_name(word) || is_type_word(word) || is_qualifier(word)) continue;
    if (tokens[at - 1].text == "(" && tokens[at + 1].text == ")" && tokens[at + 2].text == "(")
      return Declarator{word, at - 1, at + 2};
    if (tokens[at + 1].text != "(" || tokens[at + 2].text == "*") continue;
    const bool is_result = at + 4 < tokens.size() && tokens[at + 3].text == ")" && tokens[at + 4].text == "(";
    if (!is_result) return Declarator{word, at, at + 1};
  }
  return std::nullopt;
}

void read_declaration(Tokens written, Prototypes& prototypes) {
  const auto rules_out = [](const CToken& token) {
    return is_among(token.text, {"typedef", "static", "=", "{"});
  };
  if (std::ranges::any_of(written, rules_out)) return;
  Prototype prototype;
  const std::vector<CToken> kept = bare(written, prototype);
  const Tokens tokens = kept;
  const std::optional<Declarator> declarator = declarator_in(tokens);
  if (!declarator) return;
  const size_t closing = closing_of(tokens, declarator->opening);
  const std::vector<Tokens> parameters = arguments_from(tokens, declarator->opening + 1);
  if (parameters.empty() || closing == tokens.size()) return;
  for (const Tokens parameter : parameters) {
    const std::string type = parameter_type(parameter);
    prototype.variadic = !parameter.empty() && parameter[0].text == ".";
    if (!prototype.variadic && type != "void") prototype.parameters.push_back(type);
  }
  prototype.result = joined(tokens.first(declarator->first));
  if (closing + 1 < tokens.size() && tokens[closing + 1].text == ")")
    prototype.result += joined(tokens.subspan(closing + 1));
  Prototype& known = prototypes[std::string(declarator->name)];
  if (prototype.symbol.empty()) prototype.symbol = known.symbol.empty() ? declarator->name : known.symbol;
  prototype.returns &= known.returns;
  known = std::move(prototype);
}

}  // namespace

size_t closing_of(Tokens tokens, size_t opening) {
  int depth = 0;
  for (size_t at = opening; at < tokens.size(); ++at) {
    depth += is_among(tokens[at].text, {"(", "[", "{"})   ? 1
             : is_among(tokens[at].text, {")", "]", "}"}) ? -1
                                                          : 0;
    if (depth <= 0) return at;
  }
  return tokens.size();
}

std::vector<Tokens> arguments_from(Tokens tokens, size_t first) {
  std::vector<Tokens> arguments;
  for (size_t at = first; at < tokens.size(); at = closing_of(tokens, at) + 1) {
    const bool is_last = tokens[at].text == ")";
    if (tokens[at].text != "," && !is_last) continue;
    if (at > first || !is_last) arguments.push_back(tokens.subspan(first, at - first));
    if (is_last) break;
    first = at + 1;
  }
  return arguments;
}

Prototypes read_prototypes(std::string_view preprocessed) {
  std::vector<CToken> all = c_tokens(preprocessed);
  // A #pragma outlives preprocessing.
  auto line_end = preprocessed.begin();
  std::erase_if(all, [&](const CToken& token) {
    if (token.text == "#") line_end = std::find(token.text.begin(), preprocessed.end(), '\n');
    return token.text.begin() < line_end;
  });
  const Tokens tokens = all;
  Prototypes prototypes;
  for (size_t first = 0, at = 0; at < tokens.size(); ++at) {
    const bool is_body = tokens[at].text == "{" && at > 0 && tokens[at - 1].text == ")";
    if (tokens[at].text == ";") read_declaration(tokens.subspan(first, at - first), prototypes);
    const bool ends = is_body || tokens[at].text == ";";
    at = closing_of(tokens, at);
    if (ends) first = at + 1;
  }
  return prototypes;
}

}  // namespace robust
