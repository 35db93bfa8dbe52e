// What a library's headers say, free of the parser that read them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace robust::import {

struct Variable;

struct CType {
  enum class Kind : std::uint8_t {
    nothing,  // void
    boolean,
    character,  // char, signed char and unsigned char
    integer,
    enumeration,
    real,
    pointer,
    array,
    record,
    function,
    argument_list,  // va_list
    other,
  };

  Kind kind = Kind::other;
  std::string spelling;              // As declared, without its outermost qualifiers.
  std::string plain;                 // The same with no typedef.
  std::vector<std::string> aliases;  // The typedefs that lead to it, outermost first.
  bool is_const = false;
  bool is_signed = false;
  long size = -1;                       // Negative if it is incomplete.
  long count = 0;                       // Of an array, or of a parameter that is declared as one.
  std::shared_ptr<const CType> target;  // What it points to, holds or returns.
  std::vector<Variable> parameters;
  bool variadic = false;

  bool is(Kind wanted) const { return kind == wanted; }
  bool points_to(Kind wanted) const { return kind == Kind::pointer && target->kind == wanted; }
  bool points_to_bytes() const { return points_to(Kind::nothing) || points_to(Kind::character); }
  bool is_whole_number() const { return kind >= Kind::boolean && kind <= Kind::enumeration; }
  bool is_scalar() const { return kind >= Kind::boolean && kind <= Kind::real; }
  std::string tag() const { return plain.substr(plain.find(' ') + 1); }  // Without `struct` or `enum`.
  std::string qualified() const {
    return !is_const ? spelling : kind == Kind::pointer ? spelling + " const" : "const " + spelling;
  }
};

// A spelling to which `*` can be added.
inline std::string whole(const std::string& type) {
  return type.find_first_of("([") == std::string::npos ? type : "__typeof__(" + type + ")";
}

struct Variable {
  std::string name;  // Empty if it has none.
  CType type;
  std::string comment;  // The one on its own line.
};

struct Function {
  // GCC's `access`. Here and below, parameters are numbered from 0.
  struct Access {
    size_t pointer;
    size_t length;
  };

  std::string name;
  std::string header;  // The one of those named that leads to it.
  CType type;
  std::string comment;
  std::set<size_t> nonnull;
  std::set<size_t> nullable;
  std::vector<Access> accesses;
  bool prints = false;  // It has printf's `format` attribute.
  bool allocates = false;
  bool never_returns = false;
  bool has_prototype = true;
  std::map<size_t, std::string> usual_arguments;  // What the macro that stands for it passes.

  const std::vector<Variable>& parameters() const { return type.parameters; }
  const CType& result() const { return *type.target; }
};

struct Record {
  bool is_union = false;
  std::vector<Variable> fields;
};

struct Constant {
  std::string name;
  std::int64_t value = 0;
};

// An enumeration, or a run of macros.
struct ConstantSet {
  std::string type;  // The enumeration's `plain`, or empty.
  std::vector<Constant> constants;
};

struct Declarations {
  std::vector<Function> functions;  // Those that the library exports.
  std::vector<std::string> unexported;
  std::map<std::string, Record> records;  // By `plain`.
  std::vector<ConstantSet> constant_sets;
  std::vector<std::string> text_macros;
  bool jumps = false;  // It uses <setjmp.h>.
  std::vector<std::string> include_first;
  std::vector<std::string> defines;  // Those given, and those that uncover more of the exported functions.
};

}  // namespace robust::import
