#include "typevalues/covering/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "typevalues/covering/solver.h"

namespace robust {
namespace {

using covering::Pick;
using covering::Row;
using covering::Space;
using covering::unset;

constexpr std::uint64_t steps_to_set_up = 100;  // For each constraint and parameter of a solver.

Space usual_space(const ParameterModel& model) {
  Space space{.constraints = model.constraints};
  for (const ModelParameter& parameter : model.parameters) {
    space.sizes.push_back(
        static_cast<size_t>(std::ranges::count(parameter.values, ModelValue::Use::usual, &ModelValue::use)));
  }
  return space;
}

// Drops constraints for as long as the rest still allow no row with these picks: many at first, then fewer.
// Gives nothing once `steps` has grown past what an explanation is worth.
std::vector<std::string> conflict(const ParameterModel& model, const std::vector<size_t>& sizes,
                                  const Row& fixed, std::uint64_t& steps) {
  std::vector<size_t> kept(model.constraints.size());
  std::iota(kept.begin(), kept.end(), 0);
  for (size_t run = kept.size(); run > 0; run /= 2) {
    for (size_t first = 0; first < kept.size();) {
      if (steps > covering::Solver::most_steps_at_once) return {};
      std::vector<size_t> rest = kept;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(first),
                 rest.begin() + static_cast<std::ptrdiff_t>(std::min(first + run, rest.size())));
      Space space{sizes};
      for (const size_t constraint : rest) space.constraints.push_back(model.constraints[constraint]);
      covering::Solver solver(space);
      const bool allows_a_row = solver.complete(fixed, Row(sizes.size(), 0)).has_value();
      steps += solver.steps() + steps_to_set_up * (rest.size() + sizes.size());
      if (allows_a_row) {
        first += run;
      } else {
        kept = std::move(rest);
      }
    }
  }
  std::vector<std::string> names(kept.size());
  std::ranges::transform(kept, names.begin(),
                         [&](size_t constraint) { return model.constraint_names[constraint]; });
  return names;
}

}  // namespace

std::string ModelValue::text() const {
  std::string written = std::visit([](const auto& held) { return fmt::format("{}", held); }, content);
  const bool looks_whole = written.find_first_not_of("-0123456789") == std::string::npos;
  return std::holds_alternative<double>(content) && looks_whole ? written + ".0" : written;
}

std::string_view name_of(ModelValue::Use use) {
  if (use == ModelValue::Use::usual) return "usual";
  return use == ModelValue::Use::single ? "single" : "error";
}

ModelPlan plan_model(const ParameterModel& model, covering::Request request) {
  const Space space = usual_space(model);
  const size_t width = space.sizes.size();
  const covering::Rows usual = covering_array(space, request);
  std::uint64_t steps = 0;
  if (usual.empty()) {
    const std::vector<std::string> names = conflict(model, space.sizes, Row(width, unset), steps);
    throw std::runtime_error(names.empty() ? "no row of usual values meets all the constraints"
                                           : fmt::format("no row of usual values meets these constraints: {}",
                                                         fmt::join(names, "; ")));
  }
  ModelPlan plan;
  for (const Row& row : usual) plan.rows.push_back({row});
  covering::Solver solver(space);
  for (size_t parameter = 0; parameter < width; ++parameter) {
    const std::vector<ModelValue>& values = model.parameters[parameter].values;
    std::vector<bool> is_used(values.size());
    for (const Row& row : usual) is_used[row[parameter]] = true;
    for (Pick value = 0; value < static_cast<Pick>(values.size()); ++value) {
      if (is_used[value]) continue;
      Row fixed(width, unset);
      fixed[parameter] = value;
      if (std::optional<Row> row = solver.complete(fixed, usual[plan.rows.size() % usual.size()])) {
        plan.rows.push_back({*std::move(row), values[value].use});
        continue;
      }
      plan.impossible.push_back({parameter, value, conflict(model, space.sizes, fixed, steps)});
    }
  }
  return plan;
}

}  // namespace robust
