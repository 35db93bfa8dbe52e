#include "targets/import/translation_unit.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace robust::import {

std::string text_of(CXString owned) {
  const char* bytes = clang_getCString(owned);
  std::string text = bytes != nullptr ? bytes : "";
  clang_disposeString(owned);
  return text;
}

std::vector<CXCursor> children_of(CXCursor parent) {
  std::vector<CXCursor> children;
  clang_visitChildren(
      parent,
      [](CXCursor child, CXCursor, CXClientData into) {
        static_cast<std::vector<CXCursor>*>(into)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  return children;
}

Place::Place(CXSourceLocation location) {
  clang_getExpansionLocation(location, &file, &line, nullptr, &offset);
}

TranslationUnit::TranslationUnit(const std::string& source, const std::vector<std::string>& options)
    : index_(clang_createIndex(0, 0), clang_disposeIndex), unit_(nullptr, clang_disposeTranslationUnit) {
  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());
  CXUnsavedFile file{"/robust/headers", source.data(), source.size()};
  unit_.reset(clang_parseTranslationUnit(
      index_.get(), file.Filename, words.data(), static_cast<int>(words.size()), &file, 1,
      CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_SkipFunctionBodies));
  if (!unit_) throw std::runtime_error("libclang cannot read the headers");
  // Some callers expect errors, and would take this one for an answer.
  if (const std::string error = first_error(); error.find("cannot open file '") != std::string::npos)
    throw std::runtime_error(error);
}

std::string TranslationUnit::first_error() const {
  for (unsigned i = 0; i < clang_getNumDiagnostics(get()); ++i) {
    const std::unique_ptr<void, decltype(&clang_disposeDiagnostic)> diagnostic(clang_getDiagnostic(get(), i),
                                                                               clang_disposeDiagnostic);
    if (clang_getDiagnosticSeverity(diagnostic.get()) < CXDiagnostic_Error) continue;
    std::string message = text_of(clang_getDiagnosticSpelling(diagnostic.get()));
    // GCC's `malloc` attribute may name a deallocator, which Clang refuses.
    if (message.ends_with("attribute takes no arguments")) continue;
    const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic.get());
    const Place place(location);
    if (place.file == nullptr || clang_Location_isFromMainFile(location) != 0) return message;
    return fmt::format("{}:{}: {}", text_of(clang_getFileName(place.file)), place.line, message);
  }
  return "";
}

std::vector<Token> TranslationUnit::tokens(CXSourceRange range) const {
  CXToken* found = nullptr;
  unsigned count = 0;
  clang_tokenize(get(), range, &found, &count);
  std::vector<Token> all;
  for (unsigned i = 0; i < count; ++i) {
    const Place place(clang_getTokenLocation(get(), found[i]));
    std::string text = text_of(clang_getTokenSpelling(get(), found[i]));
    const unsigned last_line = place.line + static_cast<unsigned>(std::ranges::count(text, '\n'));
    all.push_back({std::move(text), clang_getTokenKind(found[i]) == CXToken_Comment, place.offset, place.line,
                   last_line});
  }
  clang_disposeTokens(get(), found, count);
  return all;
}

std::vector<Token> TranslationUnit::tokens(CXFile file) const {
  size_t size = 0;
  clang_getFileContents(get(), file, &size);
  return tokens(clang_getRange(clang_getLocationForOffset(get(), file, 0),
                               clang_getLocationForOffset(get(), file, static_cast<unsigned>(size))));
}

}  // namespace robust::import
