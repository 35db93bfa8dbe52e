#include "targets/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace robust {
namespace {

std::string trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1));
}

// The result's type, then each parameter.
std::vector<std::string> parts_of(const std::string& signature, const Toml& written) {
  std::vector<std::string> parts;
  constexpr size_t longest = 8192;
  if (signature.size() > longest) written.fail(fmt::format("a signature has at most {} bytes", longest));
  int depth = 0;
  for (size_t end = signature.size() - 1, at = signature.size(); signature.ends_with(')') && at-- > 0;) {
    const char mark = signature[at];
    depth += mark == ')' || mark == '>' ? 1 : mark == '(' || mark == '<' ? -1 : 0;
    if (depth == 0 || (depth == 1 && mark == ',')) {
      parts.insert(parts.begin(), trimmed(signature.substr(at + 1, end - at - 1)));
      end = at;
    }
    if (depth != 0) continue;
    if (parts.size() == 1 && (parts[0].empty() || parts[0] == "void")) parts.clear();
    parts.insert(parts.begin(), trimmed(signature.substr(0, at)));
    if (!parts[0].empty()) return parts;
    break;
  }
  written.fail(written.key() == "for_all" ? R"("for_all" looks like "fd fd, size count")"
                                          : "a signature looks like \"int (fd fd, size count)\"");
}

Parameter read_parameter(const std::string& part, const Toml& written, Dictionary& dictionary) {
  const size_t blank = part.find_last_of(" \t\n");
  Parameter parameter{.name = part.substr(blank + 1)};
  if (blank == std::string::npos || !is_c_name(parameter.name)) {
    written.fail(fmt::format("\"{}\" is not a dictionary type followed by a name", part));
  }
  parameter.type = &dictionary.type(trimmed(part.substr(0, blank)), written);
  if (parameter.type->c.find("{T}") != std::string::npos) {
    written.fail(fmt::format("type \"{0}\" is generic: write {0}<C-TYPE>", parameter.type->name));
  }
  written.spend(parameter.type->values.size());
  parameter.values.resize(parameter.type->values.size());
  std::iota(parameter.values.begin(), parameter.values.end(), 0);
  return parameter;
}

void narrow(Contract& contract, const Toml& list, bool keep_listed) {
  const auto parameter = std::ranges::find(contract.parameters, list.key(), &Parameter::name);
  if (parameter == contract.parameters.end())
    list.fail(fmt::format("there is no parameter \"{}\"", list.key()));
  std::set<size_t> listed;
  for (const std::string& name : list.texts()) listed.insert(parameter->type->value_named(name, list));
  std::erase_if(parameter->values,
                [&](std::uint16_t value) { return listed.contains(value) != keep_listed; });
  parameter->narrowed = true;
}

}  // namespace

void read_signature(Contract& contract, const Toml& table, Dictionary& dictionary) {
  const Toml written = table.at(is_property(contract.function) ? "for_all" : "signature");
  const std::vector<std::string> parts = parts_of(
      is_property(contract.function) ? "void (" + written.text() + ")" : trimmed(written.text()), written);
  if (parts.size() - 1 > Contract::max_parameters)
    written.fail(fmt::format("more than {} parameters", Contract::max_parameters));
  contract.result_type = parts[0];
  std::vector<std::string> passed;
  for (size_t i = 1; i < parts.size(); ++i) {
    Parameter parameter = read_parameter(parts[i], written, dictionary);
    if (std::ranges::find(contract.parameters, parameter.name, &Parameter::name) !=
        contract.parameters.end()) {
      written.fail(fmt::format("two parameters are named \"{}\"", parameter.name));
    }
    if (parameter.type->setting == Setting::none) passed.push_back(parameter.name);
    contract.parameters.push_back(std::move(parameter));
  }
  for (const Toml& list : table.items("only")) narrow(contract, list, true);
  for (const Toml& list : table.items("without")) narrow(contract, list, false);
  for (const Parameter& parameter : contract.parameters) {
    if (parameter.values.empty()) written.fail(fmt::format("parameter \"{}\" has no values", parameter.name));
  }
  if (is_property(contract.function)) return;
  contract.call = table.text("call", fmt::format("{}({})", contract.function, fmt::join(passed, ", ")));
}

}  // namespace robust
