#include "injectors/calls/sequence_runner.h"

#include <algorithm>

namespace robust {
namespace {

using Kind = Clause::Kind;

// A case can write to its own observation, and only here is it known which contract that speaks of.
void restrict_to(const Contract& contract, Observation& seen) {
  const size_t clauses = contract.clauses.size();
  const ClauseSet known = clauses == Contract::max_clauses ? ~ClauseSet{0} : only_clause(clauses) - 1;
  seen.holds &= known;
  seen.broken &= known;
  if (seen.parameter < contract.parameters.size()) return;
  seen.overran = false;
  seen.phase = std::max(seen.phase, Observation::Phase::conditions);
}

}  // namespace

class SequenceRunner::Encoder {
 public:
  Encoder(const SequenceRunner& runner, const Sequence& sequence, Choice& choice)
      : runner_(runner), model_(runner.machine_), words_(choice.facts), texts_(choice.data) {
    words_.push_back(std::ssize(sequence) + 1);
    state_ = model_.initial();
    add(runner.machine_.start);
    applied_.clear();
    for (const std::uint16_t step : sequence) add(runner.machine_.steps[step]);
  }

  std::vector<ClauseSet> take_applied() { return std::move(applied_); }

 private:
  // An invariant gives the same text step after step.
  std::int64_t offset_of(Datum text) {
    const auto known = std::ranges::find_if(offsets_, [&](const auto& earlier) {
      return earlier.first.bytes == text.bytes && earlier.first.number == text.number;
    });
    if (known != offsets_.end()) return known->second;
    offsets_.emplace_back(text, std::ssize(texts_));
    texts_.append(text.text()).push_back('\0');
    return offsets_.back().second;
  }

  void fill_holes(const Step& step, const Model::State& after) {
    state_.insert(state_.end(), after.begin(), after.end());
    holes_.clear();
    for (const Hole& hole : step.holes) {
      if (hole.unless_zero && holes_[*hole.unless_zero] == 0) {
        holes_.push_back(0);
        continue;
      }
      const Datum datum = model_.value(hole.formula, state_);
      holes_.push_back(hole.formula.sort() == Sort::pointer ? offset_of(datum) : datum.number);
    }
  }

  void add_list(std::span<const std::int64_t> items) {
    words_.push_back(std::ssize(items));
    words_.insert(words_.end(), items.begin(), items.end());
  }

  // Where the model does not follow a lawful failure, the sequence ends with it.
  void add_onward(const Step& step, bool must_fail) {
    const Contract& contract = step.compiled;
    std::vector<std::int64_t> errors;
    bool may_fail = false;
    bool with_any_error = false;
    ClauseSet& applied = applied_.emplace_back(0);
    for (size_t i = 0; i < contract.clauses.size(); ++i) {
      const Clause& clause = contract.clauses[i];
      if (clause.when && (!step.when_holes[i] || holes_[*step.when_holes[i]] == 0)) continue;
      if (!clause.is_annotation() && clause.kind != (must_fail ? Kind::ensures : Kind::on_failure))
        applied |= only_clause(i);
      if (clause.kind != Kind::shall_fail && clause.kind != Kind::may_fail) continue;
      may_fail = true;
      with_any_error |= clause.names.empty();
      for (const std::string& name : clause.names) {
        const auto known = runner_.constants_.find(name);
        errors.push_back(known != runner_.constants_.end() ? known->second : INT64_MIN);
      }
    }
    const bool after_failure = must_fail || (may_fail && step.then.empty());
    words_.push_back((must_fail ? 0 : AFTER_SUCCESS) | (after_failure ? AFTER_FAILURE : 0) |
                     (contract.keeps_errno ? WITH_ERRNO_KEPT : 0));
    if (with_any_error) errors.clear();
    add_list(errors);
  }

  void add(const Step& step) {
    const Prepared& prepared = runner_.prepared_of(step);
    const bool must_fail = model_.must_fail(state_, step);
    Model::State after = model_.after(state_, step);
    fill_holes(step, after);
    state_ = std::move(after);
    words_.push_back(prepared.contract);
    words_.push_back(std::ranges::count(step.compiled.clauses, Kind::undefined, &Clause::kind));
    add_onward(step, must_fail);
    words_.push_back(std::ssize(prepared.values) + 1);
    for (const Choice* value : prepared.values) {
      words_.push_back(value->index);
      add_list(value->facts);
    }
    words_.push_back(0);
    add_list(holes_);
  }

  const SequenceRunner& runner_;
  Model model_;
  Model::State state_;
  std::vector<std::int64_t>& words_;
  std::string& texts_;
  std::vector<std::pair<Datum, std::int64_t>> offsets_;
  std::vector<std::int64_t> holes_;
  std::vector<ClauseSet> applied_;
};

SequenceRunner::SequenceRunner(const Machine& machine, const Constants& constants, Survey& survey,
                               Runner& runner)
    : machine_(machine), constants_(constants), runner_(runner) {
  // The runner's table of types ends with one that has no setting.
  parameters_.push_back({static_cast<std::uint32_t>(survey.built().index.types.size())});
  start_ = prepare(machine.start, survey);
  for (const Step& step : machine.steps) steps_.push_back(prepare(step, survey));
}

SequenceRunner::Prepared SequenceRunner::prepare(const Step& step, Survey& survey) {
  const BuiltRunner& built = survey.built();
  const Contract& contract = step.compiled;
  Prepared prepared{built.index.contracts.at(contract.name()), built.why_missing(contract)};
  if (prepared.why_not.empty()) prepared.why_not = built.why_unusable(contract);
  for (size_t i = 0; i < step.arguments.size() && prepared.why_not.empty(); ++i) {
    const Type& type = *step.arguments[i].type;
    const SurveyedValue& value = survey.of(type, runner_).values[step.arguments[i].value];
    Choice& choice = choices_.emplace_back(value.choice);
    choice.index = contract.parameters[i].values[0];
    prepared.values.push_back(&choice);
    if (value.unusable != Class::pass) prepared.why_not = value.reason;
    const std::uint32_t number = built.index.types.at(type.name);
    if (type.setting == Setting::first && parameters_.size() < MAX_PARAMETERS &&
        std::ranges::count(parameters_, number, &Subject::Parameter::type) == 0) {
      parameters_.push_back({number, {&value.choice}});
    }
  }
  if (!prepared.why_not.empty() && !step.name.empty()) prepared.why_not.insert(0, "step " + step.name + ": ");
  return prepared;
}

const SequenceRunner::Prepared& SequenceRunner::prepared_of(const Step& step) const {
  return &step == &machine_.start ? start_ : steps_[static_cast<size_t>(&step - machine_.steps.data())];
}

const std::string& SequenceRunner::why_not(const Sequence& sequence) const {
  const auto lacking =
      std::ranges::find_if(sequence, [&](size_t step) { return !steps_[step].why_not.empty(); });
  return lacking == sequence.end() || !start_.why_not.empty() ? start_.why_not : steps_[*lacking].why_not;
}

std::vector<SequenceObservation> SequenceRunner::run(std::span<const Sequence> sequences, Isolation isolation,
                                                     unsigned haste) {
  std::vector<SequenceObservation> all(sequences.size());
  std::vector<Choice> choices(sequences.size());
  Subject subject{.purpose = PURPOSE_SEQUENCE,
                  .contract = &machine_.start.compiled,
                  .parameters = parameters_,
                  .haste = haste};
  std::vector<std::uint16_t> picks(sequences.size() * parameters_.size());
  for (size_t i = 0; i < sequences.size(); ++i) {
    all[i].applied = Encoder(*this, sequences[i], choices[i]).take_applied();
    subject.parameters[0].choices.push_back(&choices[i]);
    picks[i * parameters_.size()] = static_cast<std::uint16_t>(i);
  }
  const Observations answer = runner_.run(subject, picks, sequences.size(), isolation);
  for (size_t i = 0; i < sequences.size(); ++i) {
    SequenceObservation& one = all[i];
    one.seen = answer.seen[i];
    one.is_lost = one.seen.step == 0 && one.seen.phase == Observation::Phase::calling;
    const size_t begun =
        one.is_lost ? sequences[i].size() : std::min<size_t>(one.seen.step, sequences[i].size());
    one.step = begun == 0 ? &machine_.start : &machine_.steps[sequences[i][begun - 1]];
    one.passed = begun == 0 ? 0 : begun - 1;
    restrict_to(one.step->compiled, one.seen);
  }
  return all;
}

}  // namespace robust
