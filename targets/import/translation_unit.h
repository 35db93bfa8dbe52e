// One parse by libclang. Only the files that include this header use that library.
#pragma once

#include <clang-c/Index.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace robust::import {

std::string text_of(CXString owned);
inline std::string name_of(CXCursor cursor) { return text_of(clang_getCursorSpelling(cursor)); }
std::vector<CXCursor> children_of(CXCursor parent);

// For what a macro declares, the place where the macro is used.
struct Place {
  explicit Place(CXSourceLocation location);

  CXFile file = nullptr;
  unsigned line = 0;
  unsigned offset = 0;
};

struct Token {
  std::string text;
  bool is_comment = false;
  unsigned offset = 0;
  unsigned first_line = 0;
  unsigned last_line = 0;
};

class TranslationUnit {
 public:
  TranslationUnit(const std::string& source, const std::vector<std::string>& options);

  CXTranslationUnit get() const { return unit_.get(); }
  std::vector<CXCursor> top_level() const { return children_of(clang_getTranslationUnitCursor(get())); }
  std::string first_error() const;  // With its place. Empty if there is none.
  std::vector<Token> tokens(CXSourceRange range) const;
  std::vector<Token> tokens(CXFile file) const;

 private:
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
};

}  // namespace robust::import
