// What the importer takes a function and each of its parameters to be.
#pragma once

#include "targets/import/constants.h"
#include "targets/import/handle_types.h"

namespace robust::import {

enum class Role : std::uint8_t {
  number,
  truth,
  real,
  choice,     // One of `constants`.
  fixed,      // It has to be `usual`.
  length,     // Of another parameter.
  length_at,  // The same, by reference.
  amount,     // A size, but of no parameter.
  index,
  descriptor,
  string,
  path,
  mode,
  format,
  array,   // Its `lengths` multiply to the number of elements, or else its type has a `count`.
  memory,  // An array of unknown length.
  place,   // For one result.
  cookie,
  stream,
  callback,
  handle,
  blank,  // A structure that the call makes a handle.
  structure,
  structure_value,
  argument_list,
};

enum class Null : std::uint8_t { forbidden, perhaps, allowed };

struct Use {
  const Variable* declared = nullptr;
  std::string name;                 // One that a contract can use.
  Words words;                      // Of the declared name.
  std::vector<Sentence> sentences;  // Those that speak of it.
  Role role = Role::number;
  std::vector<size_t> lengths;
  const ConstantSet* constants = nullptr;
  std::string usual;
  std::string handle;  // Its C type, also for the place of one.
  Null null = Null::forbidden;
  bool is_limited = false;  // The comment demands something of this number.
  std::string doubt;        // Why a failure may be the importer's own fault.

  const CType& type() const { return declared->type; }
};

struct Reading {
  const Function* function = nullptr;
  Words words;
  std::vector<Sentence> sentences;
  std::vector<Use> uses;
  Failure failure;
  std::string doubt;    // The same, for the call as a whole.
  std::string skipped;  // Why it cannot be tested.

  const std::string& name() const { return function->name; }
  bool has_doubt() const;
  bool has_pointers() const;
  bool has(Role role) const;
};

// All that is known of the library before its functions are read.
struct Evidence {
  Evidence(const Declarations& declared, const Vocabulary& words)
      : declarations(declared),
        vocabulary(words),
        constants(declared, words),
        handle_types(declared, words) {}

  const Declarations& declarations;
  const Vocabulary& vocabulary;
  Constants constants;
  HandleTypes handle_types;
};

Reading read_function(const Function& function, const Evidence& evidence);

// Whether a function type gives memory for a size.
bool is_allocator(const CType& function);

// Whether any content is as good as any other, as far as its fields show.
bool is_plain_data(const CType& type, const Declarations& declarations);

}  // namespace robust::import
