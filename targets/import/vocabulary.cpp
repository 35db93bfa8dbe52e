#include "targets/import/vocabulary.h"

#include <algorithm>
#include <sstream>

#include "targets/selection.h"
#include "typevalues/lines.h"
#include "typevalues/toml_file.h"

namespace robust::import {
namespace {

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_small(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_of_name(char letter) {
  return is_capital(letter) || is_small(letter) || letter == '_' || (letter >= '0' && letter <= '9');
}
char made_small(char letter) { return is_capital(letter) ? static_cast<char>(letter - 'A' + 'a') : letter; }

// fnmatch is slow on long sentences, and most phrases are plain text between two stars.
bool matches(const std::string& glob, const std::string& text) {
  const size_t special = glob.find_first_of("*[?", 1);
  if (glob[0] != '*' && special == std::string::npos) return glob == text;
  if (glob[0] == '*' && special == glob.size() - 1)
    return text.find(std::string_view(glob).substr(1, special - 1)) != std::string::npos;
  return matches_any({glob}, text);
}

}  // namespace

Words words_in(std::string_view name) {
  Words words(1);
  for (size_t at = 0; at < name.size(); ++at) {
    const bool is_letter = is_capital(name[at]) || is_small(name[at]);
    const bool begins = is_capital(name[at]) && at > 0 &&
                        (is_small(name[at - 1]) || (at + 1 < name.size() && is_small(name[at + 1])));
    if ((!is_letter || begins) && !words.back().empty()) words.emplace_back();
    if (is_letter) words.back() += made_small(name[at]);
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

Words words_in(const CType& type) {
  Words words = type.is(CType::Kind::pointer) ? words_in(*type.target) : words_in(type.plain);
  for (const std::string& alias : type.aliases) {
    for (std::string& word : words_in(alias)) words.push_back(std::move(word));
  }
  return words;
}

bool has(const Words& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

bool mentions(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); !name.empty() && at != std::string_view::npos;
       at = text.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || !is_of_name(text[at - 1])) && (end == text.size() || !is_of_name(text[end]))) return true;
  }
  return false;
}

std::vector<Sentence> sentences_in(std::string_view comment) {
  std::vector<Sentence> sentences(1);
  const auto begin = [&](std::string parameter) { sentences.push_back({.parameter = std::move(parameter)}); };
  for (const std::string& line : lines_of<std::string>(comment)) {
    const size_t first = line.find_first_not_of(" \t\r/*!<");
    if (first == std::string::npos) {
      begin("");
      continue;
    }
    std::istringstream words(line.substr(first));
    bool names_parameter = false;
    bool is_first = true;
    for (std::string word; words >> word && word != "*/"; is_first = false) {
      const bool is_tag = word.size() > 2 && (word[0] == '@' || word[0] == '\\');
      // Doxygen has "@param name", and GTK-Doc "@name:".
      if (is_tag && (is_first || word.substr(1, 5) == "param"))
        begin(word.ends_with(':') ? word.substr(1, word.size() - 2) : "");
      if (names_parameter && word[0] != '[') sentences.back().parameter = word;
      names_parameter = (is_tag && word.substr(1, 5) == "param") || (names_parameter && word[0] == '[');
      if (is_tag && word.substr(1) == "brief") continue;
      sentences.back().text += (sentences.back().text.empty() ? "" : " ") + word;
      if (word.ends_with('.') || word.ends_with(".)") || word.ends_with(';'))
        begin(sentences.back().parameter);
    }
  }
  std::erase_if(sentences, [](const Sentence& sentence) { return sentence.text.empty(); });
  for (Sentence& sentence : sentences)
    std::ranges::transform(sentence.text, std::back_inserter(sentence.small), made_small);
  return sentences;
}

Vocabulary::Vocabulary(const std::filesystem::path& file) {
  for (const Toml& table : Toml::read(file).items()) {
    for (const Toml& list : table.items()) {
      if (table.key() == "samples") {
        samples_.push_back({list.key(), list.texts("words"), list.texts("texts")});
      } else {
        lists_[table.key() + "." + list.key()] = list.texts();
      }
    }
  }
}

bool Vocabulary::says(const std::string& list, const std::string& word) const {
  return std::ranges::any_of(lists_.at(list), [&](const std::string& glob) { return matches(glob, word); });
}

bool Vocabulary::says(const std::string& list, const Words& words) const {
  return std::ranges::any_of(words, [&](const std::string& word) { return says(list, word); });
}

bool Vocabulary::says(const std::string& list, const std::vector<Sentence>& sentences) const {
  return std::ranges::any_of(sentences, [&](const Sentence& sentence) { return says(list, sentence); });
}

Words Vocabulary::without_fillers(Words name) const {
  std::erase_if(name, [&](const std::string& word) { return says("functions.fillers", word); });
  return name;
}

const Sample* Vocabulary::sample_for(const Words& words) const {
  for (const Sample& sample : samples_) {
    if (std::ranges::find_first_of(sample.words, words) != sample.words.end()) return &sample;
  }
  return nullptr;
}

}  // namespace robust::import
