// A contract applied to the arguments of an application's call. Much that is known of a test's values cannot
// be known of those, so conditions have three values here: certainly true, certainly false, and unknown.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "injectors/calls/call_text.h"
#include "injectors/wrappers/interposer.h"
#include "injectors/wrappers/real_condition.h"

namespace robust {

// `a && b` and `a || b`, with "true" and "false" folded away.
std::string c_and(const std::string& a, const std::string& b);
std::string c_or(const std::string& a, const std::string& b);

// All the C that it gives belongs in a WrapperBody, inside `if (applies()) { bindings() ... }`. It needs
// c/pages.h and c/formats.h, with their .c files, in the library's `runtime`.
class RealCall {
 public:
  // `forms` are all the contracts of the function, which must be wrappable.
  RealCall(const Contract& contract, std::span<const Contract* const> forms, const Interposer& interposer);

  const std::string& applies() const { return applies_; }  // "true", "false", or a test of the arguments.
  // Declares p_NAME for each parameter that the arguments give and that `used` mentions.
  std::string bindings(std::string_view used) const;

  // C that is true only if the condition certainly has this value. It is "false" if that can never be known.
  // It is safe on any arguments, and keeps errno. After the call it may use `result`, `errno_after`,
  // `failed` and `error`, of which the last two are for the caller to declare.
  std::string certainly(const Condition& condition, bool value);
  // An expression that needs no guess and follows no pointer, or nothing.
  std::optional<std::string> value(const Condition& expression);
  std::optional<std::string> parameter_value(size_t parameter);
  // A statement that passes the expression's value to `function`, if that can safely be had; else "".
  std::string passing(const Condition& expression, std::string_view function);
  void doubt_lengths(bool doubts) { terms_.doubts_lengths = doubts; }
  std::vector<CallText::Old> take_olds() { return text_.take_olds(); }

  // Whether one of the function's forms passes a null pointer where this one has that parameter.
  bool has_lawful_null(size_t parameter) const { return lawful_nulls_.contains(parameter); }

 private:
  std::optional<size_t> parameter_named(std::string_view name) const;
  std::optional<size_t> bind(Tokens argument, const std::string& real, const SymbolNames& names);
  std::string safety_of(const Condition& condition);
  std::string certain(const Condition& condition, bool value);

  const Contract& contract_;
  RealTerms terms_;
  CallText text_;
  std::string applies_ = "true";
  std::vector<std::string> sources_;  // For each parameter, its value in C, or "".
  std::set<size_t> lawful_nulls_;
};

}  // namespace robust
