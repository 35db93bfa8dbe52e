// Turns a function's table in a suite file into its contract.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "targets/contract.h"
#include "targets/profile.h"

namespace robust {

// A function's table, with a family's keys filled in.
struct WrittenFunction {
  Toml table;
  Toml file;
  std::string family;       // The name before it was filled in, if it is one of a family.
  std::string_view prefix;  // Of a property's name.

  std::string name() const { return std::string(prefix) + table.key(); }
  std::string function() const { return name().substr(0, name().find('/')); }
};

struct ContractContext {
  Dictionary& dictionary;
  const Support& support;
  const std::map<std::string, Toml>& groups;
  const std::vector<Deviation>& deviations;
};

// Fails at `written` if the contract is full.
void add_clause(Contract& contract, const Toml& written, Clause clause);

Contract read_contract(const WrittenFunction& written, const ContractContext& context);

// An expression is a string, but a number or a truth value needs no quotes.
std::string expression_text(const Toml& written);

// Parts of read_contract, for the steps of machines. The surroundings are the source, headers, libraries and
// set-up.
void read_surroundings(Contract& contract, const Toml& table, const Toml& file);
void read_clauses(Contract& contract, const Toml& body, Scope& scope, const ContractContext& context);
void read_deviation(Contract& contract, const Deviation& deviation, const Scope& scope,
                    const ContractContext& context);

}  // namespace robust
