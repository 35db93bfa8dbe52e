// Which of a header's constants a parameter takes, and which a result stands for.
#pragma once

#include "targets/import/vocabulary.h"

namespace robust::import {

// How a function seems to report failure.
struct Failure {
  std::string when;                    // A condition on `result`, which is C too. Empty if it seems not to.
  const ConstantSet* codes = nullptr;  // Those that the result is one of.
  std::string success;                 // The one of them that is no error.
  bool is_evident = false;             // From its type or its comment, and not just from custom.
};

class Constants {
 public:
  Constants(const Declarations& declarations, const Vocabulary& vocabulary);

  // Null if the parameter seems to be a mere number.
  const ConstantSet* taken_by(const Function& function, const Variable& parameter,
                              const std::vector<Sentence>& sentences) const;
  Failure failure_of(const Function& function, const std::vector<Sentence>& sentences) const;
  bool has_least(const Words& subject) const;  // Whether a constant seems to be its least size.
  std::string version_text() const;            // The macro that holds it, or nothing.

 private:
  struct Set {
    const ConstantSet* set;
    std::vector<Words> words;  // Of each constant.
  };

  const ConstantSet* enumeration(const CType& type) const;
  const Constant* success_in(const ConstantSet& set) const;
  Failure by_codes(const ConstantSet& set, bool is_evident) const;
  double fit(const Set& set, const Function& function, const Variable& parameter,
             const std::string& about) const;

  const Declarations& declarations_;
  const Vocabulary& vocabulary_;
  std::vector<Set> sets_;
  const ConstantSet* statuses_ = nullptr;  // What the library's functions return as an int.
};

}  // namespace robust::import
