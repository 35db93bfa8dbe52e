#include "harness/fuzz_ledger.h"

#include <fmt/core.h>

#include <utility>

#include "typevalues/random.h"

namespace robust {
namespace {

std::string corpus_prefix(const SubjectName& subject) { return fmt::format("corpus/{}/", subject.own); }

std::string listed_key(const SubjectName& subject, const CaseName& name) {
  return fmt::format("listed/{}/{}={}", subject.own, name.parameter, name.value);
}

void add_corpus(std::deque<GivenInput>& given, const SubjectName& subject, const Results& results) {
  for (const auto& [name, content] : results.blobs(corpus_prefix(subject))) {
    given.push_back({unpacked(content)});
  }
}

}  // namespace

BatchNumbers::BatchNumbers(const Store& store, Shard shard) : step_(shard.count) {
  const std::set<std::uint64_t> done = store.done();
  next_ = done.empty() ? shard.index - 1 : *done.rbegin() + shard.count;
}

void Ledger::store(Batch batch) {
  batch.number = numbers_.next();
  batch.target = subject_.target;
  // After Ctrl-C too: a run that the stop cut short throws, and so never comes here.
  if (campaign_.stopping()) return campaign_.store().add(std::move(batch));
  campaign_.add(std::move(batch));
}

void Ledger::enter(const CaseName& name, Class graded, const std::string& outcome, const Finding* finding) {
  if (name.parameter.empty() && finding != nullptr) return count_repeats(*finding, 1);
  campaign_.advance(1);
  if (name.parameter.empty()) {
    ++(was_tried(graded) ? counted_[graded] : untried_[outcome]);
    return;
  }
  Batch batch{
      .form = name.form, .parameters = {{name.parameter, {name.value}}}, .picks = {0}, .outcomes = {outcome}};
  batch.cases.push_back(
      {Expected::either, graded, 0, finding != nullptr ? std::uint16_t{0} : GradedCase::no_finding});
  if (finding != nullptr) batch.findings.emplace_back(*finding).cases = 1;
  store(std::move(batch));
  campaign_.store().put_blob(listed_key(subject_, name), "");
}

void Ledger::count_passes(std::uint64_t count) {
  counted_[Class::pass] += count;
  campaign_.advance(count);
}

void Ledger::count_repeats(const Finding& finding, std::uint64_t count) {
  counted_[finding.graded] += count;
  campaign_.advance(count);
  const auto [repeat, is_first] = repeats_.try_emplace(finding.id, finding);
  repeat->second.cases = (is_first ? 0 : repeat->second.cases) + count;
}

void Ledger::flush() {
  if (counted_ == Tally{} && untried_.empty()) return;
  Batch batch{.unlisted = std::exchange(counted_, {})};
  for (const auto& [reason, count] : std::exchange(untried_, {})) {
    const auto outcome = static_cast<std::uint16_t>(batch.outcomes.size());
    batch.outcomes.push_back(reason);
    batch.cases.insert(batch.cases.end(), count, {Expected::either, Class::not_run, outcome});
  }
  for (auto& [id, finding] : std::exchange(repeats_, {})) batch.findings.push_back(std::move(finding));
  store(std::move(batch));
}

void Ledger::flush_after(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::runtime_error&) {
    flush();
    throw;
  }
  flush();
}

void Ledger::keep_example(const Finding& finding, const std::string& broken, const Input& input) {
  campaign_.store().put_blob("example/" + finding.id, packed(input));
  campaign_.store().put_blob("broken/" + finding.id, broken);
}

void Ledger::keep_in_corpus(const Input& input) {
  std::string content = packed(input);
  std::string name = fmt::format("{}{:016x}", corpus_prefix(subject_), hash_of(content));
  campaign_.store().put_blob(std::move(name), std::move(content));
}

void Ledger::amend(const Finding& finding) { campaign_.store().amend(finding); }

CaseName listed_name(const CaseName& given, const Input& input) {
  if (!given.parameter.empty()) return given;
  return {"", "input", fmt::format("{:012x}", hash_of(packed(input)) >> 16)};
}

void resume_inputs(std::deque<GivenInput>& given, const SubjectName& subject, const Results& own) {
  // What has been listed is not listed again, but is still worth mutating.
  const auto listed = own.blobs(fmt::format("listed/{}/", subject.own));
  for (GivenInput& one : given) {
    if (listed.contains(listed_key(subject, one.name))) one.name = {};
  }
  add_corpus(given, subject, own);
}

void inherit_inputs(std::deque<GivenInput>& given, const SubjectName& subject, const Results& baseline) {
  for (const Finding& finding : baseline.findings()) {
    if (finding.target != subject.target) continue;
    for (const auto& [name, content] : baseline.blobs("example/" + finding.id))
      given.push_front({unpacked(content), {std::string(replay_form), "finding", finding.id}});
  }
  add_corpus(given, subject, baseline);
}

std::map<std::string, Finding> findings_of(const std::string& target, const Results& own) {
  std::map<std::string, Finding> findings;
  for (const Finding& finding : own.findings()) {
    if (finding.target != target) continue;
    for (const auto& [name, broken] : own.blobs("broken/" + finding.id)) findings[broken] = finding;
  }
  return findings;
}

}  // namespace robust
