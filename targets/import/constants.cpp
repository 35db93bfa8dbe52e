#include "targets/import/constants.h"

#include <fmt/format.h>

#include <algorithm>

namespace robust::import {
namespace {

using Kind = CType::Kind;

long mentioned(const ConstantSet& set, const std::string& text) {
  return std::ranges::count_if(set.constants, [&](const Constant& one) { return mentions(text, one.name); });
}

bool has_negative(const ConstantSet& set) {
  return std::ranges::any_of(set.constants, [](const Constant& one) { return one.value < 0; });
}

}  // namespace

Constants::Constants(const Declarations& declarations, const Vocabulary& vocabulary)
    : declarations_(declarations), vocabulary_(vocabulary) {
  size_t shortest = std::string::npos;
  for (const ConstantSet& set : declarations.constant_sets) {
    Set& own = sets_.emplace_back(Set{&set});
    for (const Constant& constant : set.constants) own.words.push_back(words_in(constant.name));
    const Constant* success = success_in(set);
    const bool is_result = std::ranges::any_of(
        declarations.functions, [&](const Function& one) { return one.result().plain == set.type; });
    if (success == nullptr || success->value != 0 || is_result || success->name.size() >= shortest) continue;
    shortest = success->name.size();
    statuses_ = &set;
  }
}

const ConstantSet* Constants::enumeration(const CType& type) const {
  const auto found = std::ranges::find(declarations_.constant_sets, type.plain, &ConstantSet::type);
  return found == declarations_.constant_sets.end() ? nullptr : &*found;
}

const Constant* Constants::success_in(const ConstantSet& set) const {
  for (const Constant& constant : set.constants) {
    const Words words = words_in(constant.name);
    if (words.empty() || set.constants.size() < 2) continue;
    if (vocabulary_.says("constants.success", words.back())) return &constant;
    if (vocabulary_.says("constants.failure", words) && (has(words, "none") || has(words, "no")) &&
        constant.value == 0)
      return &constant;
  }
  return nullptr;
}

// Evidence that the parameter takes these constants. 2 is enough.
double Constants::fit(const Set& set, const Function& function, const Variable& parameter,
                      const std::string& about) const {
  const Words own = words_in(parameter.name);
  const bool chooses = vocabulary_.says("parameters.choice", own);
  const auto share_with = [&](const std::string& word) {
    const auto count = std::ranges::count_if(set.words, [&](const Words& words) { return has(words, word); });
    return static_cast<double>(count) / static_cast<double>(set.words.size());
  };
  double score = mentioned(*set.set, about) > 0 ? (chooses ? 2.5 : 1.5) : 0;
  for (const std::string& word : own) {
    const bool has_default = std::ranges::any_of(
        set.words, [&](const Words& words) { return has(words, "default") && has(words, word); });
    if (word.size() > 2 && share_with(word) > 0)
      score += share_with(word) * (chooses ? 2 : 3) + (has_default ? 2 : 0);
  }
  if (!chooses && !own.empty()) return score;
  // lib_db_status takes LIB_DBSTATUS_*, and lib_open LIB_OPEN_*.
  Words subject = words_in(function.name);
  if (!subject.empty()) subject.erase(subject.begin());
  subject = vocabulary_.without_fillers(subject);
  if (share_with(fmt::format("{}", fmt::join(subject, ""))) > 0.8) score += 3;
  for (const std::string& word : subject) score += share_with(word) > 0.8 ? 1.1 : 0;
  return score + (chooses && mentioned(*set.set, function.comment) > 1 ? 2 : 0);
}

const ConstantSet* Constants::taken_by(const Function& function, const Variable& parameter,
                                       const std::vector<Sentence>& sentences) const {
  if (parameter.type.is(Kind::enumeration)) return enumeration(parameter.type);
  std::string about;
  for (const Sentence& sentence : sentences) about += sentence.text + " ";
  const Words own = words_in(parameter.name);
  const bool takes_status =
      vocabulary_.says("constants.failure", own) && vocabulary_.says("parameters.choice", own);
  const ConstantSet* best = takes_status ? statuses_ : nullptr;
  double best_score = 1.99;
  for (const Set& set : sets_) {
    const double score = set.set == statuses_ || set.words.size() < 2 || takes_status
                             ? 0
                             : fit(set, function, parameter, about);
    if (score <= best_score) continue;
    best_score = score;
    best = set.set;
  }
  return best;
}

Failure Constants::by_codes(const ConstantSet& set, bool is_evident) const {
  const Constant* success = success_in(set);
  const bool by_sign = success->value == 0 && has_negative(set);
  return {by_sign ? "result < 0" : "result != " + success->name, &set, success->name, is_evident};
}

Failure Constants::failure_of(const Function& function, const std::vector<Sentence>& sentences) const {
  const CType& result = function.result();
  const Words name = words_in(function.name);
  if (result.is(Kind::pointer)) return {.when = "result == NULL", .is_evident = true};
  if (!result.is_whole_number() || vocabulary_.says("functions.asks", name)) return {};
  const bool gets = vocabulary_.says("functions.gets", name) && !vocabulary_.says("functions.sets", name) &&
                    !vocabulary_.says("functions.feeds", name);
  if (result.is(Kind::enumeration)) {
    const ConstantSet* set = enumeration(result);
    const bool names_an_error = gets && vocabulary_.says("constants.failure", name);
    return set == nullptr || success_in(*set) == nullptr || names_an_error ? Failure{} : by_codes(*set, true);
  }
  const bool may_be_status =
      statuses_ != nullptr && result.plain == "int" && (!gets || has_negative(*statuses_));
  if (may_be_status && mentions(function.comment, success_in(*statuses_)->name))
    return by_codes(*statuses_, true);
  const bool is_truth = result.is(Kind::boolean) || vocabulary_.says("types.truth", words_in(result));
  if (vocabulary_.says("zero_fails", sentences) || (is_truth && !gets))
    return {.when = "result == 0", .is_evident = true};
  if (!result.is_signed || is_truth) return {};
  if (vocabulary_.says("below_zero_fails", sentences) && !(may_be_status && !has_negative(*statuses_)))
    return {.when = "result < 0", .is_evident = true};
  if (may_be_status && !function.parameters().empty()) return by_codes(*statuses_, false);
  if (vocabulary_.says("zero_succeeds", sentences)) return {.when = "result != 0", .is_evident = true};
  return gets ? Failure{} : Failure{.when = "result < 0"};
}

bool Constants::has_least(const Words& subject) const {
  return !subject.empty() && std::ranges::any_of(sets_, [&](const Set& set) {
    return std::ranges::any_of(set.words, [&](const Words& words) {
      return has(words, subject.back()) && has(words, "min") && vocabulary_.says("parameters.length", words);
    });
  });
}

std::string Constants::version_text() const {
  std::string best;
  for (const std::string& macro : declarations_.text_macros) {
    if (vocabulary_.says("parameters.version", words_in(macro)) &&
        (best.empty() || macro.size() < best.size()))
      best = macro;
  }
  return best;
}

}  // namespace robust::import
