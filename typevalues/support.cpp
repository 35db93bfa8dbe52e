#include "typevalues/support.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "typevalues/c_definitions.h"
#include "typevalues/toml_file.h"
#include "typevalues/written_file.h"

namespace robust {
namespace {

constexpr size_t max_call_depth = 200;
constexpr size_t max_headers = 256;

// The names that `source` gives to variables, which may hide functions of the same name.
std::set<std::string_view> variables_in(std::string_view source) {
  const std::vector<CToken> tokens = c_tokens(source);
  std::set<std::string_view> variables;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i].kind != CToken::Kind::word || tokens[i + 1].text == "(") continue;
    const CToken& before = tokens[i - 1];
    const bool after_type =
        before.text == "*" || (before.kind == CToken::Kind::word && before.text != "return");
    const bool assigned = tokens[i + 1].text == "=" && before.text != "." && before.text != "->";
    if (after_type || assigned || (before.text == "," && tokens[i + 1].text == ";"))
      variables.insert(tokens[i].text);
  }
  return variables;
}

}  // namespace

void Support::load(const std::filesystem::path& file) {
  if (std::ranges::find(files_, file) != files_.end()) return;
  const std::string source = read_written_file(file);
  files_.push_back(file);
  add(source, file, 1, {});
}

void Support::add(const std::string& source, const std::filesystem::path& file, size_t line,
                  std::vector<std::string> headers) {
  const CFile cut = cut_into_definitions(source);
  headers.insert(headers.end(), cut.headers.begin(), cut.headers.end());
  if (headers.size() > max_headers)
    throw std::runtime_error(
        fmt::format("{}: more than the limit of {} headers", file.string(), max_headers));
  for (const Paragraph& paragraph : cut.paragraphs) {
    const Definition& definition = definitions_.emplace_back(
        Definition{std::string(paragraph.text),
                   fmt::format("{}:{}", file.string(), line - 1 + paragraph.line), headers});
    for (const DefinedName& defined : paragraph.names) {
      const Definition* first =
          names_.try_emplace(defined.name, SupportName{&definition, defined.sort, defined.arity})
              .first->second.definition;
      if (first != &definition) {
        throw std::runtime_error(
            fmt::format("{}: \"{}\" is already defined at {}", definition.place, defined.name, first->place));
      }
    }
  }
}

void Support::load_folder(const std::filesystem::path& folder) {
  for (const std::filesystem::path& file : files_in(folder, ".h")) load(file);
}

const SupportName* Support::find(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? nullptr : &found->second;
}

std::vector<std::string> Support::names() const { return keys_of(names_); }

std::string Support::Needs::add(std::string_view source) {
  std::optional<std::set<std::string_view>> variables;
  return rename(source, [&](const CName& name) {
    std::optional<std::string> redirected;
    const SupportName* found = nullptr;
    if (name.called && !name.tag && (!redirects_ || redirects_(name.text))) {
      found = replacements_.find("plain_" + std::string(name.text));
      if (found != nullptr) redirected = "plain_" + std::string(name.text);
    }
    if (found == nullptr)
      found = name.tag ? support_.find("struct " + std::string(name.text)) : support_.find(name.text);
    if (found == nullptr && name.called) found = replacements_.find(name.text);
    if (found == nullptr || seen_.contains(found->definition)) return redirected;
    if (found->arity && !name.called) {
      if (!variables) variables = variables_in(source);
      if (variables->contains(name.text)) return redirected;
    }
    seen_.insert(found->definition);
    Definition needed = *found->definition;
    if (++depth_ > max_call_depth) {
      throw std::runtime_error(fmt::format("{}: support functions use each other more than {} deep",
                                           needed.place, max_call_depth));
    }
    needed.text = add(found->definition->text);
    --depth_;
    definitions_.push_back(std::move(needed));
    return redirected;
  });
}

}  // namespace robust
