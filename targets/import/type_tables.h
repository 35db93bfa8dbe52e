// Gives each parameter a dictionary type, and writes those that the built-in dictionaries lack.
#pragma once

#include "targets/import/support_code.h"

namespace robust::import {

class TypeTables {
 public:
  // `taken` are the names of the built-in types.
  TypeTables(const Evidence& evidence, const Handles& handles, SupportCode& code, std::set<std::string> taken)
      : evidence_(evidence), handles_(handles), code_(code), taken_(std::move(taken)) {}

  std::string type_of(const Reading& reading, const Use& use);
  std::string toml() const;

 private:
  template <typename Write>
  std::string table(const std::string& identity, const std::string& name, const Write& write);
  std::string handle_type(const Handle& handle);
  std::string choice_type(const Use& use);
  std::string callback_type(const Use& use);
  std::string structure_type(const Use& use);
  std::string text_type(const Reading& reading, const Use& use, const std::string& general);
  std::string block_type(const Reading& reading, const Use& use);
  std::string array_type(const Reading& reading, const Use& use);

  const Evidence& evidence_;
  const Handles& handles_;
  SupportCode& code_;
  std::set<std::string> taken_;
  std::map<std::string, std::string> names_;  // By what a type is.
  std::map<std::string, Table> tables_;
};

std::string fact_of(const Words& kind);  // The name of the fact that a handle is of this kind.

}  // namespace robust::import
