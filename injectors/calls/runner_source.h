// Writes the generated part of a runner: a function for each type and each contract.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "targets/contract.h"
#include "typevalues/support.h"

namespace robust {

// Some lines of C that can be left out, with all that `owner` has, if the system cannot compile them.
struct Piece {
  std::string key;
  std::string owner;
  std::string text;
};
using SourceFile = std::vector<Piece>;

// The numbers by which a runner knows things.
struct RunnerIndex {
  std::map<std::string, std::uint32_t> contracts;
  std::map<std::string, std::uint32_t> types;
  std::map<std::string, std::uint32_t> constants;
};

struct RunnerSource {
  RunnerIndex index;
  std::vector<SourceFile> files;
};

// `plain` holds the functions of plain.h.
RunnerSource runner_source(std::span<const Contract> contracts, const Support& support, const Support& plain);

// The keys of pieces.
inline std::string key_of(const Contract& contract) { return "contract " + contract.name(); }
inline std::string key_of(const Type& type) { return "type " + type.name; }
inline std::string key_of(const Type& type, const Value& value) {
  return "value " + type.name + "." + value.name;
}
inline std::string key_of(const Type& type, const Fact& fact) {
  return "fact " + type.name + "." + fact.name;
}
inline std::string random_key(const Type& type) { return "random " + type.name; }
inline std::string function_key(const std::string& function) { return "function " + function; }
inline std::string header_key(const std::string& header) { return "header " + header; }
inline std::string constant_key(const std::string& constant) { return "constant " + constant; }
inline std::string library_key(const std::string& library) { return "library " + library; }

// A random value's `make`, with `data`, `size` and `number` replaced by these.
std::string random_make(const Type& type, const std::string& data, const std::string& size,
                        const std::string& number);

}  // namespace robust
