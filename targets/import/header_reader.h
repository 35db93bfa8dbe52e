// Parses a library's headers with libclang, which only the program `robust-import` links.
#pragma once

#include "targets/import/declarations.h"

namespace robust::import {

struct HeaderRequest {
  std::vector<std::string> headers;  // As #include <...> takes them.
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;
  std::set<std::string> exported;
};

// Throws if they are not C, or declare none of the exported functions.
Declarations read_headers(const HeaderRequest& request);

}  // namespace robust::import
