#include "targets/import/handle_types.h"

#include <algorithm>

namespace robust::import {
namespace {

using Kind = CType::Kind;

// The types of what a function gives, as its result or through a parameter.
std::vector<const CType*> given_by(const Function& function) {
  std::vector<const CType*> given{&function.result()};
  for (const Variable& parameter : function.parameters()) {
    if (parameter.type.points_to(Kind::pointer) && !parameter.type.target->is_const)
      given.push_back(parameter.type.target.get());
  }
  return given;
}

bool takes(const Function& function, const std::string& structure) {
  return std::ranges::any_of(function.parameters(), [&](const Variable& one) {
    return one.type.points_to(Kind::record) && one.type.target->plain == structure;
  });
}

}  // namespace

bool is_stream(const CType& type) {
  return type.points_to(Kind::record) && has(type.target->aliases, "FILE");
}

HandleTypes::HandleTypes(const Declarations& declarations, const Vocabulary& vocabulary)
    : vocabulary_(vocabulary) {
  for (const Function& function : declarations.functions) {
    find_made_structures(function);
    find_opaque_aliases(function);
    const CType& result = function.result();
    if (result.points_to(Kind::record) && result.target->size > 0 && function.parameters().size() == 1 &&
        takes(function, result.target->plain) &&
        !vocabulary.says("functions.copies", words_in(function.name))) {
      preparers_.try_emplace(result.plain, &function);
    }
  }
  find_initialisers(declarations);
}

void HandleTypes::find_made_structures(const Function& function) {
  const bool creates = vocabulary_.says("functions.creates", words_in(function.name));
  for (const CType* type : given_by(function)) {
    if (!type->points_to(Kind::record) || is_stream(*type) || takes(function, type->target->plain)) continue;
    if (creates || (type == &function.result() && !type->target->is_const))
      structures_.insert(type->target->plain);
  }
}

void HandleTypes::find_opaque_aliases(const Function& function) {
  if (!vocabulary_.says("functions.creates", words_in(function.name))) return;
  const auto note_number = [&](const CType& type) {
    if (!type.is(Kind::integer) || type.aliases.empty()) return;
    const Words words = words_in(type.aliases[0]);
    if (!vocabulary_.says("types.plain_number", words) && !vocabulary_.says("types.truth", words))
      numbers_.insert(type.aliases[0]);
  };
  note_number(function.result());
  for (const Variable& parameter : function.parameters()) {
    if (parameter.type.is(Kind::pointer) && !parameter.type.target->is_const)
      note_number(*parameter.type.target);
  }
  for (const CType* type : given_by(function)) {
    if (!type->points_to_bytes()) continue;
    const Words& aliases =
        type->aliases.empty() && type->points_to(Kind::nothing) ? type->target->aliases : type->aliases;
    if (!aliases.empty() && !vocabulary_.says("types.plain_pointer", words_in(aliases.back())))
      aliases_.insert(aliases.back());
  }
}

std::optional<size_t> HandleTypes::first_structure(const Function& function) const {
  for (const CType* given : given_by(function)) {
    if (given->points_to(Kind::record) && !takes(function, given->target->plain)) return std::nullopt;
  }
  for (size_t i = 0; i < function.parameters().size(); ++i) {
    const CType& type = function.parameters()[i].type;
    if (!type.points_to(Kind::record) || is_stream(type) || type.target->size < 0 || type.target->is_const)
      continue;
    // What a constructor returns may be set up in place too, but only as the function's subject.
    if (i == 0 || !structures_.contains(type.target->plain)) return i;
  }
  return std::nullopt;
}

void HandleTypes::find_initialisers(const Declarations& declarations) {
  std::set<std::string> initialised;
  for (const std::string_view verbs :
       {"functions.initialises", "functions.sets_up", "functions.may_initialise"}) {
    const bool is_sure = verbs == "functions.initialises";
    const std::set<std::string> settled = initialised;
    for (const Function& function : declarations.functions) {
      const std::optional<size_t> at = first_structure(function);
      if (!at) continue;
      const std::string& structure = function.parameters()[*at].type.target->plain;
      const Words name = words_in(function.name);
      const std::vector<Sentence> sentences = sentences_in(function.comment);
      const bool fits =
          is_sure
              ? vocabulary_.says("functions.initialises", name) ||
                    (*at == 0 && !sentences.empty() && vocabulary_.says("initialises", sentences[0]))
              : vocabulary_.says(std::string(verbs), name) && *at == 0 && !structures_.contains(structure);
      const auto is_other_user = [&](const Function& other) {
        return &other != &function && takes(other, structure);
      };
      if (!fits || settled.contains(structure) || std::ranges::none_of(declarations.functions, is_other_user))
        continue;
      initialisers_[&function] = *at;
      initialised.insert(structure);
    }
  }
  structures_.merge(initialised);
}

std::string HandleTypes::handle_of(const CType& type) const {
  if (!type.is(Kind::pointer) || is_stream(type)) return "";
  const CType& target = *type.target;
  if (target.is(Kind::record))
    return target.size < 0 || structures_.contains(target.plain) ? target.plain + " *" : "";
  if (!type.points_to_bytes()) return "";
  if (!type.aliases.empty() && aliases_.contains(type.aliases.back())) return type.aliases.back();
  return !target.aliases.empty() && aliases_.contains(target.aliases.back()) ? target.aliases.back() + " *"
                                                                             : "";
}

bool HandleTypes::is_numbered(const CType& type) const {
  return !type.aliases.empty() && numbers_.contains(type.aliases[0]);
}

const Function* HandleTypes::preparer_of(const CType& pointer) const {
  const auto found = preparers_.find(pointer.plain);
  return found == preparers_.end() || !handle_of(pointer).empty() ? nullptr : found->second;
}

std::optional<size_t> HandleTypes::initialised_by(const Function& function) const {
  const auto found = initialisers_.find(&function);
  return found == initialisers_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace robust::import
