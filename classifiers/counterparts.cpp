#include "classifiers/counterparts.h"

#include <algorithm>

#include "typevalues/random.h"

namespace robust {
namespace {

struct Key {
  std::uint64_t hash;
  std::uint32_t form;
  std::uint32_t row;

  auto operator<=>(const Key&) const = default;
};

std::vector<Key> sorted_keys(const TargetCases& cases) {
  std::vector<Key> keys;
  for (std::uint32_t form = 0; form < cases.forms.size(); ++form) {
    std::uint32_t row = 0;
    for (const std::uint64_t identity : identities_of(cases.forms[form]))
      keys.push_back({identity, form, row++});
  }
  std::ranges::sort(keys);
  return keys;
}

bool same_plan(const FormCases& one, const FormCases& other) {
  const auto same_values = [](const NamedValues& left, const NamedValues& right) {
    return left.parameter == right.parameter && left.values == right.values;
  };
  return one.name == other.name && one.rows.size() == other.rows.size() && one.picks == other.picks &&
         std::ranges::equal(one.parameters, other.parameters, same_values);
}

}  // namespace

std::vector<std::uint64_t> identities_of(const FormCases& form) {
  std::vector<std::uint64_t> identities(form.rows.size(), hash_of(form.name));
  for (size_t column = 0; column < form.parameters.size(); ++column) {
    const std::uint64_t seed = hash_of(form.parameters[column].parameter, column);
    std::vector<std::uint64_t> hashes;
    for (const std::string& value : form.parameters[column].values) hashes.push_back(hash_of(value, seed));
    for (size_t row = 0; row < identities.size(); ++row)
      identities[row] += hashes[form.picks_of(row)[column]];
  }
  return identities;
}

Counterparts counterparts(const TargetCases& of, const TargetCases& in) {
  Counterparts found;
  for (const FormCases& form : of.forms) found.emplace_back(form.rows.size());
  const auto pair = [&](size_t form, size_t row, const CaseRow& other) {
    if (was_tried(other.graded)) found[form][row] = &other;
  };
  if (std::ranges::equal(of.forms, in.forms, same_plan)) {
    for (size_t form = 0; form < found.size(); ++form) {
      for (size_t row = 0; row < found[form].size(); ++row) pair(form, row, in.forms[form].rows[row]);
    }
    return found;
  }
  const std::vector<Key> others = sorted_keys(in);
  auto other = others.begin();
  for (const Key& key : sorted_keys(of)) {
    while (other != others.end() && other->hash < key.hash) ++other;
    if (other == others.end() || other->hash != key.hash) continue;
    pair(key.form, key.row, in.forms[other->form].rows[other->row]);
    const bool has_twin = other + 1 != others.end() && (other + 1)->hash == key.hash;
    if (has_twin || !of.forms[key.form].rows[key.row].found) ++other;
  }
  return found;
}

}  // namespace robust
