// Writes a function's contract: what it asks of its arguments, how it fails, and what of that is a guess.
#pragma once

#include "targets/import/type_tables.h"

namespace robust::import {

struct SuiteParts {
  const Evidence& evidence;
  const Handles& handles;
  SupportCode& code;
  TypeTables& types;
  std::map<std::string, Table> groups;
};

// `header` is empty if it is the suite's.
Table function_table(const Reading& reading, const std::string& header, SuiteParts& parts);

// The parameter for which there is no live handle, or null.
const Use* lacking_handle(const Reading& reading, const Handles& handles);

}  // namespace robust::import
