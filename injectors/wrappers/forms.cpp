#include "injectors/wrappers/forms.h"

#include <fmt/core.h>

#include <algorithm>

namespace robust {

std::map<std::string, Forms> wrappable_forms(std::span<const Contract> contracts,
                                             const Interposer& interposer) {
  std::map<std::string, Forms> forms;
  for (const Contract& contract : contracts) {
    if (interposer.why_unwrappable(contract.function).empty()) forms[contract.function].push_back(&contract);
  }
  std::map<std::string, std::string> owners;
  for (const auto& [function, all] : forms) {
    const std::string& symbol = interposer.prototype(function).symbol;
    if (!owners.contains(symbol) || !all.front()->macro) owners[symbol] = function;
  }
  std::erase_if(forms, [&](const auto& entry) {
    return owners[interposer.prototype(entry.first).symbol] != entry.first;
  });
  return forms;
}

std::string nothing_to_wrap(std::span<const Contract> contracts, const Interposer& interposer) {
  if (contracts.empty()) return "the suite has no function";
  const std::string& first = contracts.front().function;
  return fmt::format("no function can be wrapped ({}: {})", first, interposer.why_unwrappable(first));
}

const Contract* general_form(const Forms& forms) {
  const auto found = std::ranges::find_if(forms, [](const Contract* form) { return form->form.empty(); });
  return found == forms.end() ? nullptr : *found;
}

bool is_told_apart(const Contract& contract, const RealCall& call) {
  return call.applies() != "false" && (contract.form.empty() || call.applies() != "true");
}

std::string where_it_applies(const RealCall& call, const std::string& statements) {
  if (statements.empty() || call.applies() == "false") return "";
  return fmt::format("  {}{{\n{}{}  }}\n", call.applies() == "true" ? "" : "if (" + call.applies() + ") ",
                     call.bindings(statements), statements);
}

}  // namespace robust
