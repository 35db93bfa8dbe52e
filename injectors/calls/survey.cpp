#include "injectors/calls/survey.h"

#include <fmt/core.h>

#include <cstring>

#include "classifiers/program_verdict.h"
#include "typevalues/random.h"
#include "typevalues/streams/fuzz_stream.h"

namespace robust {
namespace {

std::string random_data(RandomValues::Stream stream, std::uint64_t seed) {
  if (stream == RandomValues::Stream::integer) {
    // Every width is as likely as every other, and either sign.
    Random random(seed);
    const std::int64_t number = static_cast<std::int64_t>(random.next()) >> random.below(64);
    std::string bytes(sizeof number, '\0');
    std::memcpy(bytes.data(), &number, sizeof number);
    return bytes;
  }
  std::string bytes = any_fuzz_stream(seed, RandomStreams::max_bytes);
  if (stream == RandomValues::Stream::text) std::erase(bytes, '\0');
  return bytes;
}

std::string how_it_ended(const Observation& seen) {
  const char* step = seen.phase == Observation::Phase::building ? "built" : "probed";
  if (seen.ending == Observation::Ending::signalled)
    return fmt::format("died of {} while it was {}", signal_name(seen.code), step);
  if (seen.ending == Observation::Ending::exited) return fmt::format("could not be {}", step);
  if (seen.ending == Observation::Ending::machine_down) return "brought the machine down by itself";
  return fmt::format("hung while it was {}", step);
}

// `facts` holds them as probed, and then as declared.
void take_facts(SurveyedValue& value, const Type& type, size_t number, const Observation& seen,
                std::span<const std::int64_t> facts) {
  const auto refuse = [&](Class graded, const std::string& why) {
    value.unusable = graded;
    value.reason = fmt::format("{}.{} {}", type.name, value_name(type, number), why);
  };
  if (seen.ending == Observation::Ending::unavailable)
    return refuse(Class::not_run, "needs a function that the system lacks");
  if (seen.ending != Observation::Ending::returned) return refuse(Class::setup_failed, how_it_ended(seen));
  value.choice.facts.assign(facts.begin(), facts.begin() + static_cast<std::ptrdiff_t>(type.facts.size()));
  if (number >= type.values.size()) return;
  for (const auto& [name, said] : type.values[number].declared) {
    const size_t fact = *type.fact_named(name);
    if (facts[fact] != facts[type.facts.size() + fact])
      return refuse(Class::setup_failed, fmt::format("has {} = {}, not {}", name, facts[fact], said));
  }
}

}  // namespace

std::string value_name(const Type& type, size_t number) {
  return number < type.values.size() ? type.values[number].name
                                     : fmt::format("random_{}", number - type.values.size() + 1);
}

std::vector<SurveyedValue> Survey::candidates(const Type& type) const {
  std::vector<SurveyedValue> values(type.values.size() + (type.random ? random_.count : 0));
  for (size_t i = 0; i < values.size(); ++i) {
    const bool is_random = i >= type.values.size();
    values[i].choice.index = static_cast<std::uint16_t>(is_random ? size_t{RANDOM_VALUE} : i);
    if (is_random)
      values[i].choice.data = random_data(type.random->stream, hash_of(value_name(type, i), random_.seed));
    const std::string why = built_.why_left_out(is_random ? random_key(type) : key_of(type, type.values[i]));
    if (why.empty()) continue;
    values[i].unusable = Class::not_run;
    values[i].reason = fmt::format("{}.{} does not compile: {}", type.name, value_name(type, i), why);
  }
  return values;
}

const std::vector<SurveyedValue>& Survey::values_of(const Type& type, Runner& runner) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[&type];
  lock.unlock();
  const std::scoped_lock surveying(entry.mutex);
  if (!entry.values.empty()) return entry.values;

  std::vector<SurveyedValue> values = candidates(type);
  const std::uint32_t number = built_.index.types.at(type.name);
  const size_t width = 2 * type.facts.size();
  Subject subject{
      .number = number, .parameters = {{number, {}}}, .payload_size = width * sizeof(std::int64_t)};
  std::vector<std::uint16_t> picks;
  for (size_t i = 0; i < values.size(); ++i) {
    subject.parameters[0].choices.push_back(&values[i].choice);
    if (values[i].unusable == Class::pass) picks.push_back(static_cast<std::uint16_t>(i));
  }
  // A setting that comes first is not mediated when it is really used, either.
  const Observations all =
      runner.run(subject, picks, picks.size(), type.setting == Setting::first ? Isolation::fork : isolation_);
  for (size_t i = 0; i < picks.size(); ++i) {
    take_facts(values[picks[i]], type, picks[i], all.seen[i], std::span(all.facts).subspan(i * width, width));
  }
  return entry.values = std::move(values);
}

}  // namespace robust
