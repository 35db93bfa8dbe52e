#include "injectors/inject/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "targets/selection.h"
#include "typevalues/random.h"
#include "typevalues/toml_file.h"

namespace robust::inject {
namespace {

using Visits = std::vector<const Visit*>;

bool selects(const std::vector<std::string>& globs, const std::string& name) {
  return globs.empty() || matches_any(globs, name);
}

// The lowest number gives a finding its example, so the plainest fault and the earliest call come first.
void give_number(FaultCase& one, std::uint64_t fault_index) {
  const std::uint64_t rank =
      std::min<std::uint64_t>(fault_index, 0x7f) << 16 | std::min(one.occurrence, 0xffffU);
  one.number = rank << 40 | hash_of(case_name(one)) >> 24;
}

// A series as results name it.
struct NamedSeries {
  std::string process;
  std::string call;
  std::string path;
  std::uint64_t hash = 0;
  bool selected = false;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

std::vector<NamedSeries> name_series(const FaultModel& model, const Trace& trace,
                                     const std::vector<FileEvent>& again, const Selection& selection) {
  std::set<std::string> lasting;
  for (const FileEvent& event : again) lasting.insert(event.path);
  std::vector<NamedSeries> all;
  std::map<std::pair<std::string, std::string>, std::uint32_t> first_images;
  for (const SeenSeries& seen : trace.series) {
    const Series& series = seen.series;
    NamedSeries named{
        series.process == "1" ? seen.program : fmt::format("{}[{}]", seen.program, series.process),
        model.calls.at(series.call).name, lasting.contains(seen.real_path) ? seen.real_path : series.path};
    // A program may execute another of the same name.
    if (first_images.try_emplace({series.process, seen.program}, series.image).first->second !=
        series.image) {
      named.process += fmt::format("#{}", series.image);
    }
    named.hash = hash_of(named.process + '\n' + named.call + '\n' + named.path);
    const bool is_process = selects(selection.processes, seen.program) ||
                            std::ranges::count(selection.processes, named.process) > 0;
    const bool is_call = selects(selection.calls, named.call) ||
                         selects(selection.calls, std::string(name_of(series.operation)));
    const bool is_stream =
        seen.medium != Medium::file && selects(selection.paths, std::string(name_of(seen.medium)));
    named.selected = is_process && is_call && (is_stream || selects(selection.paths, named.path));
    all.push_back(std::move(named));
  }
  for (const Visit& visit : trace.visits) {
    NamedSeries& named = all.at(visit.series);
    if (named.first == 0) named.first = visit.occurrence;
    named.last = visit.occurrence;
  }
  return all;
}

// The first and the last, those of a few of the site's files, and a seeded choice of the rest. The choice
// goes by names, so that another build gets the same.
Visits sample_of(const Visits& visits, const std::vector<NamedSeries>& names, const Selection& selection,
                 std::uint64_t seed) {
  const std::uint64_t size = selection.sample;
  if (size == 0 || visits.size() <= size) return visits;
  std::map<std::uint64_t, std::pair<const Visit*, const Visit*>> ends;
  std::map<std::uint64_t, const Visit*> drawn;
  std::set<const Visit*> chosen{visits.front(), visits.back()};
  for (const Visit* visit : visits) {
    const std::uint64_t series = Random(names[visit->series].hash + seed).next();
    ends.try_emplace(series, visit, visit).first->second.second = visit;
    drawn.emplace(Random(series + visit->occurrence).next(), visit);
    if (drawn.size() > size) drawn.erase(std::prev(drawn.end()));
    if (ends.size() > size) ends.erase(std::prev(ends.end()));
  }
  for (const auto& [rank, both] : ends) chosen.insert({both.first, both.second});
  for (const auto& [rank, visit] : drawn) {
    if (chosen.size() < size) chosen.insert(visit);
  }
  for (const Visit* visit : visits) {
    if (visit->occurrence == selection.also_occurrence) chosen.insert(visit);
  }
  return {chosen.begin(), chosen.end()};
}

int signal_for(const Fault& fault, const Visit& visit) {
  return fault.effect == Effect::interrupt ? visit.interrupting_signal : visit.handled_signal;
}

bool is_possible(const Fault& fault, const Visit& visit) {
  if (fault.first_use && !visit.first_use) return false;
  if (interrupts(fault.effect)) return signal_for(fault, visit) != 0;
  return visit.has_data || !needs_data(fault.effect);
}

class SweepPlanner {
 public:
  SweepPlanner(const FaultModel& model, const Trace& trace, const std::vector<FileEvent>& again,
               const Selection& selection, std::uint64_t seed)
      : model_(model),
        trace_(trace),
        selection_(selection),
        seed_(seed),
        names_(name_series(model, trace, again, selection)) {}

  Plan plan() {
    std::map<std::tuple<std::string, std::uint32_t, Operation, Medium, std::uint32_t, std::uint64_t>, Visits>
        sites;
    const bool picks = !selection_.occurrences.empty() || selection_.last_occurrence;
    for (const Visit& visit : trace_.visits) {
      const SeenSeries& seen = trace_.series[visit.series];
      const NamedSeries& named = names_[visit.series];
      const bool is_picked = selection_.occurrences.contains(visit.occurrence) ||
                             (selection_.last_occurrence && visit.occurrence == named.last);
      if (!named.selected || (picks && !is_picked)) continue;
      const std::vector<Option> options = options_at(visit);
      if (model_.calls[seen.series.call].reports_failure) plan_.spared[named.call] |= visit.own_errors != 0;
      if (options.empty()) continue;
      // Of a function's calls from one place, the few that write or allocate must not be lost in the sample.
      sites[{seen.program, seen.series.call, seen.series.operation, seen.medium, visit.site,
             visit.inner_faults}]
          .push_back(&visit);
    }
    std::map<const Visit*, bool> chosen;  // In the order of the run, with whether each is its site's first.
    for (const auto& [site, visits] : sites) {
      const Visits sample = sample_of(visits, names_, selection_, seed_);
      for (const Visit* visit : sample) chosen[visit] = picks || visit == visits.front();
      const NamedSeries& first = names_[visits.front()->series];
      plan_.spared.erase(first.call);
      if (sample.size() < visits.size())
        plan_.sampled.push_back({std::get<0>(site), first.call, first.path, visits.size(), sample.size()});
    }
    for (const auto& [visit, is_first] : chosen) add_cases(*visit, is_first);
    std::ranges::stable_sort(plan_.sampled, std::greater(), &SampledSite::points);
    return std::move(plan_);
  }

 private:
  // A fault that is possible at a point, with its place among the model's, or among the function's errors.
  struct Option {
    const Fault* fault;
    std::uint32_t index;
  };

  std::vector<Option> options_at(const Visit& visit) const {
    const SeenSeries& seen = trace_.series[visit.series];
    const std::vector<Fault>& errors = model_.calls[seen.series.call].errors;
    std::vector<Option> options;
    for (std::uint32_t i = 0; i < errors.size(); ++i) {
      if ((visit.own_errors >> i & 1) != 0 && (selection_.guesses || !errors[i].guess))
        options.push_back({&errors[i], i});
    }
    for (std::uint32_t i = 0; i < model_.faults.size(); ++i) {
      const Fault& fault = model_.faults[i];
      if (model_.of_suite
              ? i < 64 && (visit.inner_faults >> i & 1) != 0
              : applies_to(fault, seen.series.operation, seen.medium) && is_possible(fault, visit))
        options.push_back({&fault, i});
    }
    return options;
  }

  void add_cases(const Visit& visit, bool is_first) {
    const CallShape& call = model_.calls[trace_.series[visit.series].series.call];
    for (const Option& option : options_at(visit)) {
      const Fault& fault = *option.fault;
      if (fault.operation == Operation::call) {
        add_case(visit, option, option.index, fault.name);
      } else if (model_.of_suite) {
        add_case(visit, option, 0, fmt::format("{}_{}", name_of(fault.operation), fault.name));
      } else if (!corrupts_argument(fault.effect)) {
        add_case(visit, option, 0, fault.name);
      } else if (is_first) {
        for (std::uint32_t argument = 0; argument < call.arguments.size(); ++argument) {
          add_case(visit, option, argument, fmt::format("argument_{}_{}", argument + 1, fault.name));
        }
      }
    }
  }

  void add_case(const Visit& visit, const Option& option, std::uint32_t argument,
                const std::string& fault_name) {
    const Fault& fault = *option.fault;
    if (!selects(selection_.faults, fault_name)) return;
    const SeenSeries& seen = trace_.series[visit.series];
    const NamedSeries& named = names_[visit.series];
    FaultCase one{
        .name = {{"process", named.process},
                 {"call", named.call},
                 {"path", named.path.empty() ? "none" : named.path},
                 {"occurrence", std::to_string(visit.occurrence)},
                 {"fault", fault_name}},
        .injection = {seen.series, visit.occurrence, fault, argument, signal_for(fault, visit)},
        .place = {seen.program, named.call, seen.series.operation, seen.medium, named.path, argument},
        .occurrence = visit.occurrence,
        .site = hash_of(seen.program + named.call + fault_name, visit.site)};
    if (trace_.of_service) one.name.emplace_back("phase", seen.series.serving ? "serving" : "starting");
    if (model_.of_suite) one.injection.fault.function = named.call;
    give_number(one, option.index);
    one.injection.random = hash_of(case_name(one), seed_);
    if (numbers_.insert(one.number).second) plan_.cases.push_back(std::move(one));
  }

  const FaultModel& model_;
  const Trace& trace_;
  const Selection& selection_;
  std::uint64_t seed_;
  std::vector<NamedSeries> names_;
  std::set<std::uint64_t> numbers_;
  Plan plan_;
};

Fault flip_in(const std::string& place) {
  const std::vector<std::string> known{"registers", "memory", "disk"};
  constexpr std::array effects{Effect::flip_register, Effect::flip_memory, Effect::flip_data};
  const auto found = std::ranges::find(known, place);
  if (found == known.end())
    throw std::runtime_error(
        fmt::format("--flips: \"{}\" is not registers, memory or disk{}", place, suggestion(place, known)));
  return {.name = place, .family = "flips", .effect = effects.at(static_cast<size_t>(found - known.begin()))};
}

}  // namespace

Plan plan_sweep(const FaultModel& model, const Trace& trace, const std::vector<FileEvent>& again,
                const Selection& selection, std::uint64_t seed) {
  return SweepPlanner(model, trace, again, selection, seed).plan();
}

Plan plan_flips(const Trace& trace, const std::vector<std::string>& places, std::uint64_t runs,
                std::uint64_t seed) {
  // Counting instructions from a call makes the moment repeatable, which a timer would not.
  constexpr std::uint64_t most_steps = 500;
  Plan plan;
  for (const std::string& place : std::set(places.begin(), places.end())) {
    const Fault fault = flip_in(place);
    const bool on_disk = fault.effect == Effect::flip_data;
    Visits moments;
    for (const Visit& visit : trace.visits) {
      const Operation operation = trace.series.at(visit.series).series.operation;
      if (!on_disk || (visit.has_buffer && (operation == Operation::read || operation == Operation::write)))
        moments.push_back(&visit);
    }
    for (std::uint32_t number = 1; number <= runs && !moments.empty(); ++number) {
      FaultCase one{.name = {{"flip", place}, {"number", std::to_string(number)}}, .occurrence = number};
      give_number(one, static_cast<std::uint64_t>(fault.effect));
      Random random(hash_of(case_name(one), seed));
      const Visit& moment = *moments[random.below(moments.size())];
      one.injection = {.series = trace.series[moment.series].series,
                       .occurrence = moment.occurrence,
                       .fault = fault,
                       .steps = on_disk ? 0 : static_cast<std::uint32_t>(random.below(most_steps)),
                       .random = random.next()};
      plan.cases.push_back(std::move(one));
    }
  }
  return plan;
}

std::string case_name(const FaultCase& one) {
  std::string text;
  for (const auto& [parameter, value] : one.name)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", parameter, value);
  return text;
}

}  // namespace robust::inject
