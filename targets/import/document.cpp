#include "targets/import/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "typevalues/random.h"

namespace robust::import {
namespace {

constexpr std::string_view ledger_mark = "#= ";
constexpr std::string_view ledger_title =
    "#= Checksums of what was imported. They tell your edits apart, so leave them as they are.";

std::string checksum(std::string_view text) { return fmt::format("{:08x}", hash_of(text) & 0xffffffff); }

// A key with its value, a table's heading or a line of comment.
struct Entry {
  std::string key;  // A checksum, like all that the ledger holds.
  std::string text;
  bool after_blank = false;

  bool is_comment() const { return text[text.find_first_not_of(" \t")] == '#'; }
  std::string sum() const { return checksum(text.substr(0, text.find_last_not_of(" \t") + 1)); }
};

struct Section {
  std::string key;
  std::string name;
  std::vector<Entry> entries;

  const Entry* find(const std::string& sought) const {
    const auto found = std::ranges::find(entries, sought, &Entry::key);
    return found == entries.end() ? nullptr : &*found;
  }
};

using Sums = std::map<std::string, std::string>;  // By the entry's key.

struct Document {
  std::vector<Section> sections{{.key = checksum("")}};
  std::map<std::string, Sums> ledger;  // By the section's key.
};

size_t end_of_string(std::string_view text, size_t at) {
  const char quote = text[at];
  const std::string delimiter(text.substr(at, 3) == std::string(3, quote) ? 3 : 1, quote);
  for (at += delimiter.size(); at < text.size() && text.substr(at, delimiter.size()) != delimiter;)
    at += quote == '"' && text[at] == '\\' ? 2U : 1U;
  // A long string may end in more quotes than its three.
  return std::min(delimiter.size() == 1 ? at + 1 : text.find_first_not_of(quote, at), text.size());
}

size_t end_of_entry(std::string_view text, size_t at) {
  for (int depth = 0; at < text.size() && (depth > 0 || text[at] != '\n');) {
    if (text[at] == '"' || text[at] == '\'') {
      at = end_of_string(text, at);
    } else if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else {
      depth += text[at] == '[' || text[at] == '{' ? 1 : text[at] == ']' || text[at] == '}' ? -1 : 0;
      ++at;
    }
  }
  return at;
}

std::string bare_key(std::string_view written, char end) {
  std::string key(written.substr(0, written.find(end)));
  std::erase_if(
      key, [](char letter) { return std::string_view(" \t\"'[").find(letter) != std::string_view::npos; });
  return key;
}

void read_ledger_line(std::string_view line, Document& document) {
  std::istringstream words{std::string(line.substr(ledger_mark.size()))};
  std::string section;
  words >> section;
  for (std::string pair; words >> pair && pair.size() == 16;)
    document.ledger[section][pair.substr(0, 8)] = pair.substr(8);
}

// The comments right above a heading go with it.
void begin_section(Document& document, const std::string& name, const Entry& heading) {
  std::vector<Entry>& before = document.sections.back().entries;
  Section section{checksum(name), name, {heading}};
  while (!section.entries.front().after_blank && !before.empty() && before.back().is_comment()) {
    section.entries.insert(section.entries.begin(), before.back());
    before.pop_back();
  }
  document.sections.push_back(std::move(section));
}

Document parse(std::string_view source) {
  std::string text(source.substr(source.starts_with("\xef\xbb\xbf") ? 3 : 0));
  std::erase(text, '\r');
  Document document;
  bool after_blank = false;
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = end_of_entry(text, at);
    const std::string line = text.substr(at, end - at);
    const size_t first = line.find_first_not_of(" \t");
    if (first == std::string::npos) {
      after_blank = true;
      continue;
    }
    if (line.starts_with(ledger_mark)) {
      read_ledger_line(line, document);
    } else if (line[first] == '[') {
      begin_section(document, bare_key(line, ']'), {checksum("["), line, after_blank});
    } else {
      Entry entry{"", line, after_blank};
      entry.key = entry.is_comment() ? entry.sum() : checksum(bare_key(line, '='));
      document.sections.back().entries.push_back(std::move(entry));
    }
    after_blank = false;
  }
  return document;
}

bool is_as_imported(const Entry& entry, const Sums& sums) {
  const auto sum = sums.find(entry.key);
  return sum != sums.end() && sum->second == entry.sum();
}

size_t edits_in(const Section& section, const Sums& sums) {
  return static_cast<size_t>(
      std::ranges::count_if(section.entries,
                            [&](const Entry& entry) { return !is_as_imported(entry, sums); }) +
      std::ranges::count_if(sums, [&](const auto& sum) { return section.find(sum.first) == nullptr; }));
}

Sums sums_of(const Section& section) {
  Sums sums;
  for (const Entry& entry : section.entries) sums[entry.key] = entry.sum();
  return sums;
}

// Adds those of `imported` that are new, each after the one that precedes it there.
template <typename Item, typename Known>
void add_new(std::vector<Item>& items, const std::vector<Item>& imported, const Known& known) {
  auto next = items.begin();
  for (const Item& item : imported) {
    // Most items are where the last one left off.
    const auto same =
        next != items.end() && next->key == item.key ? next : std::ranges::find(items, item.key, &Item::key);
    if (same != items.end()) {
      next = same + 1;
    } else if (!known.contains(item.key)) {
      next = items.insert(next, item) + 1;
    }
  }
}

Section merged_section(Section section, const Sums& sums, const Section& imported) {
  std::erase_if(section.entries, [&](const Entry& entry) {
    return is_as_imported(entry, sums) && imported.find(entry.key) == nullptr;
  });
  for (Entry& entry : section.entries) {
    if (is_as_imported(entry, sums)) entry.text = imported.find(entry.key)->text;
  }
  add_new(section.entries, imported.entries, sums);
  return section;
}

bool is_definition(const Section& section) {
  return section.name.starts_with("type.") || section.name.starts_with("group.") ||
         section.name.starts_with("code.") || section.name == "code";
}

class Merger {
 public:
  Merger(std::string_view existing, std::string_view imported)
      : old_(parse(existing)), new_(parse(imported)) {
    for (const Section& section : new_.sections) {
      imported_[section.key] = &section;
      ledger_[section.key] = sums_of(section);
    }
  }

  Merged finish() {
    for (const Section& section : old_.sections) note_edits(section);
    while (note_what_edits_need()) {
    }
    std::vector<Section> sections;
    for (const Section& section : old_.sections) merge(section, sections);
    add_new(sections, new_.sections, old_.ledger);
    for (const auto& [key, sums] : old_.ledger) {
      if (imported_.contains(key) && std::ranges::count(old_.sections, key, &Section::key) == 0)
        ++merged_.edits;
    }
    write(sections);
    return std::move(merged_);
  }

 private:
  Sums sums_for(const Section& section) const {
    const auto found = old_.ledger.find(section.key);
    return found == old_.ledger.end() ? Sums{} : found->second;
  }

  bool note_names(const Entry& entry) {
    const size_t known = needed_.size();
    std::string text = entry.text;
    std::ranges::replace_if(
        text,
        [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '_'; },
        ' ');
    std::istringstream words(text);
    for (std::string word; words >> word;) needed_.insert(word);
    return needed_.size() > known;
  }

  void note_edits(const Section& section) {
    const Sums sums = sums_for(section);
    const size_t edits = edits_in(section, sums);
    merged_.edits += edits;
    if (edits == 0) return;
    for (const Entry& entry : section.entries) {
      if (!is_as_imported(entry, sums) || is_kept_whole(section)) note_names(entry);
    }
  }

  // The user's lines may speak of parameters that the new signature lacks.
  bool is_kept_whole(const Section& section) const {
    const Sums sums = sums_for(section);
    if (section.name.empty() || section.name == "code") return false;
    const auto imported = imported_.find(section.key);
    const bool is_needed =
        is_definition(section) && needed_.contains(section.name.substr(section.name.find('.') + 1));
    if (imported == imported_.end()) return is_needed || edits_in(section, sums) > 0;
    if (sums.empty()) return true;
    const Entry* signature = imported->second->find(checksum("signature"));
    return signature != nullptr && !is_as_imported(*signature, sums) && edits_in(section, sums) > 0;
  }

  bool is_needed_code(const Section& section, const Entry& entry) const {
    return section.name == "code" && needed_.contains(bare_key(entry.text, '='));
  }

  // What is kept may use types, groups and code that are no longer imported.
  bool note_what_edits_need() {
    bool grew = false;
    for (const Section& section : old_.sections) {
      const bool is_kept = is_definition(section) && is_kept_whole(section);
      for (const Entry& entry : section.entries) {
        if (is_kept || is_needed_code(section, entry)) grew |= note_names(entry);
      }
    }
    return grew;
  }

  void merge(const Section& section, std::vector<Section>& into) {
    const Sums sums = sums_for(section);
    if (is_kept_whole(section)) {
      into.push_back(section);
      ledger_[section.key] = sums;
      if (!sums.empty() && !is_definition(section)) merged_.stale.push_back(section.name);
    } else if (imported_.contains(section.key)) {
      Section imported = *imported_.at(section.key);
      for (const Entry& entry : section.entries) {
        if (!is_needed_code(section, entry) || !is_as_imported(entry, sums) ||
            imported.find(entry.key) != nullptr)
          continue;
        imported.entries.push_back(entry);
        ledger_[section.key][entry.key] = entry.sum();
      }
      into.push_back(merged_section(section, sums, imported));
    }
  }

  void write(const std::vector<Section>& sections) {
    std::string& text = merged_.text;
    for (const Section& section : sections) {
      for (const Entry& entry : section.entries) text += (entry.after_blank ? "\n" : "") + entry.text + "\n";
    }
    text += fmt::format("\n{}\n", ledger_title);
    for (const auto& [key, sums] : ledger_) {
      if (sums.empty()) continue;
      text += std::string(ledger_mark) + key;
      for (const auto& [entry, sum] : sums) text += fmt::format(" {}{}", entry, sum);
      text += "\n";
    }
  }

  Document old_;
  Document new_;
  std::map<std::string, const Section*> imported_;
  std::map<std::string, Sums> ledger_;
  std::set<std::string> needed_;  // The words in what is kept.
  Merged merged_;
};

}  // namespace

Merged merge(std::string_view existing, std::string_view imported) {
  return Merger(existing, imported).finish();
}

}  // namespace robust::import
