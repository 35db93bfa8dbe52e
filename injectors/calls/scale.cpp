#include "injectors/calls/scale.h"

#include <algorithm>
#include <bit>

#include "typevalues/made_value.h"

namespace robust {
namespace {

Domain domain_of(const Parameter& parameter, const SurveyedType& surveyed) {
  const Type& type = *parameter.type;
  const RandomValues* recipe = parameter.takes_made_values() ? &*type.random : nullptr;
  const bool is_text =
      is_made_of(type, RandomValues::Stream::text) || is_made_of(type, RandomValues::Stream::bytes);
  const bool is_number =
      is_made_of(type, RandomValues::Stream::integer) || is_made_of(type, RandomValues::Stream::real);
  std::vector<Domain::Entry> own;
  for (const std::uint16_t number : parameter.values) {
    const SurveyedValue& value = surveyed.values[number];
    if (value.unusable != Class::pass) continue;
    Domain::Entry& entry = own.emplace_back(Domain::Entry{value.name, type.values[number].ordinary});
    if (!value.number.empty()) entry.data = value.number;
    if (is_text) entry.data = first_string_in(type.values[number].make);
    if (entry.data && is_made_of(type, RandomValues::Stream::text)) std::erase(*entry.data, '\0');
    if (entry.data && entry.data->size() > max_made_bytes) entry.data.reset();
  }
  return {std::move(own), is_text || is_number ? recipe : nullptr, surveyed.bits};
}

// The domains' numbers for values are those of `arguments` too.
Scale scale_of(Arguments& arguments, size_t terms) {
  return [&arguments, terms, entered = std::vector<size_t>()](
             const Space& space, std::span<const Point> points, const auto& take) mutable {
    entered.resize(space.size());
    for (size_t i = 0; i < space.size(); ++i) {
      for (; entered[i] < space[i].entries().size(); ++entered[i])
        arguments.enter(i, space[i].entries()[entered[i]].name);
    }
    arguments.probe();
    std::vector<size_t> usable;
    std::vector<std::uint16_t> picks;
    for (size_t i = 0; i < points.size(); ++i) {
      const auto row = std::span(points[i]).first(space.size());
      if (arguments.unusable_in(row) != nullptr) continue;
      usable.push_back(i);
      picks.insert(picks.end(), row.begin(), row.end());
    }
    const Observations all = arguments.weigh(picks, usable.size(), terms);
    std::vector<Reading> readings(terms);
    for (size_t i = 0; i < usable.size(); ++i) {
      if (all.seen[i].ending != Observation::Ending::returned) continue;
      std::ranges::transform(std::span(all.facts).subspan(i * terms, terms), readings.begin(),
                             [](std::int64_t bits) { return std::bit_cast<Reading>(bits); });
      take(usable[i], readings);
    }
  };
}

}  // namespace

std::optional<Pursuit> pursuit_on(Arguments& arguments, const Goals& goals) {
  static_assert(std::tuple_size_v<Point> == Contract::max_parameters);
  Space space;
  for (const Parameter& parameter : goals.contract().parameters) {
    space.push_back(domain_of(parameter, arguments.type_of(space.size())));
    if (space.back().own() == 0) return std::nullopt;
  }
  return Pursuit(goals, std::move(space), scale_of(arguments, goals.terms().measured().size()));
}

}  // namespace robust
