#include "injectors/calls/survey.h"

#include <fmt/core.h>

#include "classifiers/program_verdict.h"
#include "typevalues/made_value.h"
#include "typevalues/random.h"

namespace robust {
namespace {

void refuse(SurveyedValue& value, const Type& type, Class graded, const std::string& why) {
  // Made values are too many to have a reason each.
  const bool is_made = value.name.ends_with(')');
  value.unusable = graded;
  value.reason = fmt::format("{}.{} {}", type.name, is_made ? "random" : value.name, why);
}

std::string how_it_ended(const Observation& seen) {
  const char* step = seen.phase == Observation::Phase::building ? "built" : "probed";
  if (seen.ending == Observation::Ending::signalled)
    return fmt::format("died of {} while it was {}", signal_name(seen.code), step);
  if (seen.ending == Observation::Ending::exited) return fmt::format("could not be {}", step);
  if (seen.ending == Observation::Ending::machine_down) return "brought the machine down by itself";
  return fmt::format("hung while it was {}", step);
}

// `facts` holds them as probed, then as declared, and then the value's number and its bits.
void take_facts(SurveyedValue& value, const Type& type, const Observation& seen,
                std::span<const std::int64_t> facts) {
  if (seen.ending == Observation::Ending::unavailable)
    return refuse(value, type, Class::not_run, "needs a function that the system lacks");
  if (seen.ending != Observation::Ending::returned)
    return refuse(value, type, Class::setup_failed, how_it_ended(seen));
  value.choice.facts.assign(facts.begin(), facts.begin() + static_cast<std::ptrdiff_t>(type.facts.size()));
  if (facts.back() != 0) value.number = data_of(facts[facts.size() - 2]);
  if (value.choice.index == RANDOM_VALUE) return;
  for (const auto& [name, said] : type.values[value.choice.index].declared) {
    const size_t fact = *type.fact_named(name);
    if (facts[fact] != facts[type.facts.size() + fact]) {
      return refuse(value, type, Class::setup_failed,
                    fmt::format("has {} = {}, not {}", name, facts[fact], said));
    }
  }
}

}  // namespace

std::string value_name(const Type& type, size_t number) {
  return number < type.values.size() ? type.values[number].name
                                     : fmt::format("random_{}", number - type.values.size() + 1);
}

int Survey::probe(const Type& type, std::span<SurveyedValue* const> values, Runner& runner) const {
  const std::uint32_t number = built_.index.types.at(type.name);
  const size_t width = 2 * type.facts.size() + 2;
  Subject subject{
      .number = number, .parameters = {{number, {}}}, .payload_size = width * sizeof(std::int64_t)};
  std::vector<std::uint16_t> picks;
  for (SurveyedValue* value : values) {
    const std::uint16_t index = value->choice.index;
    const std::string why =
        built_.why_left_out(index == RANDOM_VALUE ? random_key(type) : key_of(type, type.values[index]));
    if (why.empty()) {
      picks.push_back(static_cast<std::uint16_t>(subject.parameters[0].choices.size()));
    } else {
      refuse(*value, type, Class::not_run, "does not compile: " + why);
    }
    subject.parameters[0].choices.push_back(&value->choice);
  }
  // A setting that comes first is not mediated when it is really used, either.
  const Observations all =
      runner.run(subject, picks, picks.size(), type.setting == Setting::first ? Isolation::fork : isolation_);
  int bits = 0;
  for (size_t i = 0; i < picks.size(); ++i) {
    const auto facts = std::span(all.facts).subspan(i * width, width);
    take_facts(*values[picks[i]], type, all.seen[i], facts);
    if (!values[picks[i]]->number.empty()) bits = static_cast<int>(facts.back() % 65);
  }
  return bits;
}

const SurveyedType& Survey::of(const Type& type, Runner& runner) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[&type];
  lock.unlock();
  const std::scoped_lock surveying(entry.mutex);
  if (!entry.surveyed.values.empty()) return entry.surveyed;

  SurveyedType surveyed{std::vector<SurveyedValue>(type.values.size() + (type.random ? random_.count : 0))};
  std::vector<SurveyedValue*> all;
  for (SurveyedValue& value : surveyed.values) {
    const bool is_own = all.size() < type.values.size();
    value.name = value_name(type, all.size());
    value.choice.index = static_cast<std::uint16_t>(is_own ? all.size() : size_t{RANDOM_VALUE});
    if (type.random && !is_own)
      value.choice.data = random_data(*type.random, hash_of(value.name, random_.seed));
    surveyed.by_name[value.name] = all.size();
    all.push_back(&value);
  }
  surveyed.bits = probe(type, all, runner);
  return entry.surveyed = std::move(surveyed);
}

}  // namespace robust
