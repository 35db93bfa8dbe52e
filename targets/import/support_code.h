// Writes the C of a suite: ordinary arguments, the stubs of callbacks, and the functions that build handles.
#pragma once

#include "targets/import/handles.h"
#include "targets/import/table.h"

namespace robust::import {

// Each function gives a C expression, and notes the definitions that it needs.
class SupportCode {
 public:
  SupportCode(const Evidence& evidence, const Handles& handles) : evidence_(evidence), handles_(handles) {}

  std::string fresh(const Maker& maker);
  std::string after(const Step& step, const std::string& handle);
  std::string ordinary_call(const Reading& reading);

  // `result` is what it returns, unless it is an allocator.
  std::string stub(const Variable& callback, int result);

  // Designators with ordinary values, for the fields that can have one.
  std::vector<std::pair<std::string, std::string>> fields_of(const CType& record, int depth = 0);
  std::string filled(const CType& record);  // A pointer to one.

  // A call that passes `more` as its variable arguments, or in its va_list.
  std::string call_with(const Reading& reading, const std::string& more);

  const std::map<std::string, std::string>& definitions() const { return definitions_; }

 private:
  Words arguments_for(const Reading& reading, const Use& use, const std::string& mode);
  Words texts_for(const Reading& reading, const Use& use) const;
  Words pointers_for(const Reading& reading, const Use& use);
  std::string field_value(const Variable& field, int depth);
  std::string initialiser(const CType& record, int depth);
  std::string handle_for(const Reading& reading, const Use& use);
  std::vector<Words> candidates(const Step& step, const std::string& own, const std::string& mode);
  std::string preparations_of(const CType& record) const;
  std::string buffers_of(const CType& record) const;

  const Evidence& evidence_;
  const Handles& handles_;
  std::map<std::string, std::string> definitions_;
  std::map<std::string, std::string> stub_names_;  // By what a stub is.
};

}  // namespace robust::import
