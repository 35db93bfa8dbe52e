// Turns a `[machine.NAME]` table of a suite file into its machine.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "targets/contract_reader.h"
#include "targets/machines/machine.h"

namespace robust {

struct MachineContext {
  const ContractContext& contracts;
  const std::map<std::string, WrittenFunction>& machines;  // All that may be extended, by their bare names.
  std::function<std::vector<Toml>(const Toml&)> members;   // A table, or the members of its family.
};

Machine read_machine(const WrittenFunction& written, const MachineContext& context);

}  // namespace robust
