// Tells the pointers that only the library can make valid from those to plain data.
#pragma once

#include <optional>

#include "targets/import/vocabulary.h"

namespace robust::import {

class HandleTypes {
 public:
  HandleTypes(const Declarations& declarations, const Vocabulary& vocabulary);

  // The handle's C type, which is the same whatever typedef spells it. Empty if it is no handle.
  std::string handle_of(const CType& type) const;
  // Whether it is a typedef of a number that a constructor gives.
  bool is_numbered(const CType& type) const;
  // The function that takes and returns such a structure, to fill it in. Null if there is none.
  const Function* preparer_of(const CType& pointer) const;
  // The parameter that is a structure of the caller's, which this function makes a handle.
  std::optional<size_t> initialised_by(const Function& function) const;

 private:
  void find_made_structures(const Function& function);
  void find_opaque_aliases(const Function& function);
  std::optional<size_t> first_structure(const Function& function) const;
  void find_initialisers(const Declarations& declarations);

  const Vocabulary& vocabulary_;
  std::set<std::string> structures_;
  std::set<std::string> aliases_;  // Of void, or of a pointer to void or char.
  std::set<std::string> numbers_;
  std::map<std::string, const Function*> preparers_;
  std::map<const Function*, size_t> initialisers_;
};

bool is_stream(const CType& type);  // FILE *

}  // namespace robust::import
