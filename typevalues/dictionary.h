// Types and their values, as docs/contracts.md describes them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "typevalues/toml_file.h"

namespace robust {

struct Fact {
  std::string name;
  bool is_number = false;
  std::string probe;  // Empty if only a value's own word settles it.
  std::string place;
  std::string real;  // A condition: what a wrapper can know of it. Empty if that follows from the probe.
};

struct Value {
  std::string name;
  std::string make;
  std::map<std::string, std::string> declared;  // A fact's name to a C expression.
  bool ordinary = false;
  std::string place;
};

struct RandomValues {
  enum class Stream : std::uint8_t { bytes, text, integer, real };

  Stream stream = Stream::bytes;
  std::string make;
};

enum class Setting : std::uint8_t { none, first, in_order, last };

struct Type {
  std::string name;
  std::string c;
  std::string place;
  std::set<std::string> headers;
  std::vector<Fact> facts;
  std::vector<Value> values;
  std::optional<RandomValues> random;
  Setting setting = Setting::none;
  std::string undo;

  std::optional<size_t> fact_named(std::string_view fact) const;
  std::string lacks_fact(std::string_view fact) const;  // The message for a name that it does not know.
  size_t value_named(const std::string& value,
                     const Toml& asker) const;  // Fails at `asker` if there is none.
  std::vector<std::string> fact_names() const;
  std::vector<std::string> value_names() const;
};

// Types are read when first asked for, so that a run of one function does not pay for all.
class Dictionary {
 public:
  void add_file(const Toml& file);
  void add_type(const Toml& table, const std::vector<std::string>& headers);

  // `name` may be "output<int>". Errors about the name itself are reported at `asker`.
  const Type& type(const std::string& name, const Toml& asker);
  std::vector<const Type*> all();  // Generic ones with {T} left in.

 private:
  struct Written {
    Toml table;
    std::vector<std::string> headers;
  };

  Type read(const Written& written, const std::string& argument);

  std::map<std::string, Written> written_;
  std::map<std::string, Type> types_;
  std::set<std::string> being_read_;
};

}  // namespace robust
