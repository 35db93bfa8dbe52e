#include "typevalues/c_definitions.h"

#include <algorithm>
#include <span>

namespace robust {
namespace {

using Tokens = std::span<const CToken>;

int depth_change(const CToken& token) {
  if (token.kind != CToken::Kind::mark) return 0;
  if (token.text == "(" || token.text == "{" || token.text == "[") return 1;
  return token.text == ")" || token.text == "}" || token.text == "]" ? -1 : 0;
}

// The bracketed group that `tokens` begins with, brackets included.
Tokens group_at(Tokens tokens) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if ((depth += depth_change(tokens[i])) == 0) return tokens.first(i + 1);
  }
  return tokens;
}

// The first token of each comma-separated item of a group.
std::vector<std::string_view> item_heads(Tokens group) {
  std::vector<std::string_view> heads;
  int depth = 0;
  for (size_t i = 0; i + 2 < group.size(); ++i) {
    depth += depth_change(group[i]);
    if (i == 0 || (depth == 1 && group[i].text == ",")) heads.push_back(group[i + 1].text);
  }
  return heads;
}

// Reads declarations, a token or a bracketed group at a time.
class NameFinder {
 public:
  std::vector<DefinedName> names_in(Tokens tokens) {
    while (!tokens.empty()) tokens = tokens.subspan(std::min(step(tokens), tokens.size()));
    return std::move(names_);
  }

 private:
  size_t step(Tokens rest) {
    const auto text = [&](size_t i) { return i < rest.size() ? rest[i].text : ""; };
    const std::string_view first = text(0);
    if (first == ";") return end_statement(1);
    if (first == "=") initialising_ = true;
    if (initialising_) return group_at(rest).size();
    if (first == "struct" || first == "union" || first == "enum") return tagged_type(rest);
    if (first == "(" && text(1) == "*")
      names_.push_back({std::string(text(text(2) == "volatile" || text(2) == "const" ? 3 : 2))});
    if (rest[0].kind != CToken::Kind::word) {
      type_.append(first);
      return group_at(rest).size();
    }
    if (first.starts_with('_') && text(1) == "(") return 1 + group_at(rest.subspan(1)).size();
    if (text(1) == "(" && text(2) != "*") return function(rest);
    if (text(1) == "=" || text(1) == ";" || text(1) == "," || text(1) == "[") {
      const bool is_typedef = type_.starts_with("typedef");
      names_.push_back({std::string(first), is_typedef || text(1) == "[" ? Sort::unknown : sort_of(type_)});
      return 1;
    }
    type_.append(first).append(" ");
    return 1;
  }

  size_t tagged_type(Tokens rest) {
    const size_t head = rest.size() > 1 && rest[1].kind == CToken::Kind::word ? 2 : 1;
    type_ += "tagged ";
    if (rest.size() <= head || rest[head].text != "{") return head;
    if (head == 2) names_.push_back({"struct " + std::string(rest[1].text)});
    const Tokens body = group_at(rest.subspan(head));
    if (rest[0].text == "enum") {
      for (const std::string_view constant : item_heads(body))
        names_.push_back({std::string(constant), Sort::number});
    }
    return head + body.size();
  }

  size_t function(Tokens rest) {
    const Tokens parameters = group_at(rest.subspan(1));
    const std::vector<std::string_view> heads = item_heads(parameters);
    if (type_.empty()) {
      // A macro that defines what its first argument names.
      if (!heads.empty()) names_.push_back({std::string(heads[0])});
      return end_statement(1 + parameters.size());
    }
    const Tokens after = rest.subspan(1 + parameters.size());
    if (after.empty() || after[0].text != "{") return 1 + parameters.size();
    std::optional<size_t> arity = parameters.size() == 3 && heads[0] == "void" ? 0 : heads.size();
    if (!heads.empty() && heads.back() == ".") arity.reset();
    names_.push_back({std::string(rest[0].text), sort_of(type_), arity});
    return end_statement(1 + parameters.size() + group_at(after).size());
  }

  size_t end_statement(size_t consumed) {
    type_.clear();
    initialising_ = false;
    return consumed;
  }

  std::vector<DefinedName> names_;
  std::string type_;
  bool initialising_ = false;
};

// Where the preprocessor directive at `start` ends.
size_t end_of_directive(std::string_view source, size_t start) {
  size_t end = source.find('\n', start);
  while (end != std::string_view::npos && source[source.find_last_not_of('\r', end - 1)] == '\\') {
    end = source.find('\n', end + 1);
  }
  return std::min(end, source.size());
}

// Just after the last blank line in `gap`, if it has one.
std::optional<size_t> after_blank_line(std::string_view gap) {
  for (size_t end = gap.rfind('\n'); end != std::string_view::npos && end > 0;
       end = gap.rfind('\n', end - 1)) {
    const size_t before = gap.find_last_not_of(" \t\r", end - 1);
    if (before != std::string_view::npos && gap[before] == '\n') return end + 1;
  }
  return std::nullopt;
}

}  // namespace

CFile cut_into_definitions(std::string_view source) {
  CFile file;
  const std::vector<CToken> tokens = c_tokens(source);
  std::vector<CToken> code;
  std::vector<DefinedName> macros;
  size_t start = 0;
  size_t end = 0;
  size_t line = 1;
  int depth = 0;
  const auto begin_paragraph = [&](size_t next) {
    std::vector<DefinedName> names = NameFinder().names_in(code);
    names.insert(names.end(), macros.begin(), macros.end());
    if (!names.empty())
      file.paragraphs.push_back({source.substr(start, end - start), line, std::move(names)});
    line += static_cast<size_t>(std::ranges::count(source.substr(start, next - start), '\n'));
    start = next;
    code.clear();
    macros.clear();
  };
  for (size_t i = 0; i < tokens.size(); ++i) {
    const auto at = static_cast<size_t>(tokens[i].text.data() - source.data());
    if (at < end) continue;
    if (const auto next = depth == 0 ? after_blank_line(source.substr(end, at - end)) : std::nullopt) {
      begin_paragraph(end + *next);
    }
    if (tokens[i].text != "#" || i + 1 == tokens.size()) {
      depth += depth_change(tokens[i]);
      code.push_back(tokens[i]);
      end = at + tokens[i].text.size();
      continue;
    }
    end = end_of_directive(source, at);
    const std::string_view directive = tokens[i + 1].text;
    const std::string_view operand = i + 2 < tokens.size() ? tokens[i + 2].text : "";
    if (directive.starts_with("if")) ++depth;
    if (directive == "endif") --depth;
    if (directive == "define") macros.push_back({std::string(operand)});
    if (directive == "include" && operand == "<") {
      const size_t opening = source.find('<', at) + 1;
      file.headers.emplace_back(source.substr(opening, source.find('>', opening) - opening));
    }
  }
  begin_paragraph(source.size());
  return file;
}

}  // namespace robust
