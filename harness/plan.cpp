// `robust plan MODEL.toml`: a covering array for the user's own parameters.
#include <fmt/core.h>

#include <memory>

#include "harness/subcommands.h"
#include "reports/model_plan.h"
#include "reports/output.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"
#include "targets/models/model_file.h"
#include "typevalues/plan.h"

namespace robust {
namespace {

constexpr std::uint64_t most_effort = 1000;

struct ModelOptions {
  std::string model;
  std::string strength;
  std::uint64_t seed = 1;
  std::uint64_t effort = 1;
  std::string format;
  std::string output;
};

void warn_of(const ImpossibleValue& impossible, const ParameterModel& model) {
  const ModelParameter& parameter = model.parameters[impossible.parameter];
  const std::vector<std::string>& constraints = impossible.constraints;
  const std::string warning =
      fmt::format("{} = {} is in no row: it is ruled out by {}", parameter.name,
                  parameter.values[impossible.value].text(),
                  constraints.empty() ? "the constraints" : listed(constraints, constraints.size()));
  fmt::print(stderr, "robust: {}\n", terminal_text(warning));
}

int plan(const ModelOptions& options) {
  if (options.effort > most_effort)
    throw std::runtime_error(fmt::format("--effort: the limit is {}", most_effort));
  if (std::error_code absent; std::filesystem::equivalent(options.model, options.output, absent))
    throw std::runtime_error(options.output + " cannot be both the model and the output");
  const Strength strength = Strength::named(options.strength);
  ParameterModel model = read_model(options.model);
  if (strength.ways) model.strength = *strength.ways;
  const std::unique_ptr<Output> out = report_output(options.output);
  const ModelPlan rows = plan_model(model, {model.strength, options.seed, options.effort});
  for (const ImpossibleValue& impossible : rows.impossible) warn_of(impossible, model);
  const std::string format = options.format.empty() ? format_by_ending(options.output) : options.format;
  *out << (format == "json" ? plan_json : format == "csv" ? plan_csv : plan_table)(model, rows);
  out->commit();
  return 0;
}

}  // namespace

Action declare_plan(Options& options) {
  const auto given = std::make_shared<ModelOptions>();
  options.text("MODEL", "FILE", given->model, "A .toml file of parameters, their values, and constraints");
  options.require("MODEL");
  options.text("--strength", "N|all", given->strength,
               "Cover every N-way combination of values (default: the model's, or 2)");
  options.count("--seed", given->seed, "The same seed gives the same rows on every machine");
  options.count("--effort", given->effort, "Search N times as long for fewer rows; 0 does not search");
  options.choice("--format", {"table", "csv", "json"}, given->format,
                 "Default: by the ending of the output file, else table");
  options.text("-o,--output", "FILE", given->output, "Default: stdout");
  return [given] { return plan(*given); };
}

}  // namespace robust
