// The words of names and the sentences of comments, and what words.toml says that they mean.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "targets/import/declarations.h"

namespace robust::import {

using Words = std::vector<std::string>;

// In small letters, without digits: "XML_ParserCreate2" is xml, parser, create.
Words words_in(std::string_view name);
Words words_in(const CType& type);  // Of its typedefs and its tag, and of those of what it points to.
bool has(const Words& words, std::string_view word);
// Whether the name stands in the text as a whole word.
bool mentions(std::string_view text, std::string_view name);

struct Sentence {
  std::string text;
  std::string small;      // The same in small letters.
  std::string parameter;  // The one whose @param it belongs to.
};

std::vector<Sentence> sentences_in(std::string_view comment);

struct Sample {
  std::string language;
  Words words;
  Words texts;  // As C.
};

class Vocabulary {
 public:
  explicit Vocabulary(const std::filesystem::path& file);

  // `list` is "functions.creates" or the like.
  bool says(const std::string& list, const std::string& word) const;
  bool says(const std::string& list, const Words& words) const;
  bool says(const std::string& list, const Sentence& sentence) const {
    return says("phrases." + list, sentence.small);
  }
  bool says(const std::string& list, const std::vector<Sentence>& sentences) const;
  Words without_fillers(Words name) const;  // Of a function: "open_v2" says no more than "open".
  const Sample* sample_for(const Words& words) const;

 private:
  std::map<std::string, Words> lists_;
  std::vector<Sample> samples_;
};

}  // namespace robust::import
