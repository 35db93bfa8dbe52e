#include "reports/model_plan.h"

#include <algorithm>
#include <cmath>

#include "reports/csv.h"
#include "reports/json_writer.h"
#include "reports/wording.h"

namespace robust {
namespace {

using Lines = std::vector<std::vector<std::string>>;

// A heading and the rows. A last column tells the rows apart if some are for a single or an error value.
template <typename Text, typename Value>
Lines lines_of(const ParameterModel& model, const ModelPlan& plan, const Text& text_cell,
               const Value& value_cell) {
  const bool has_kinds =
      std::ranges::any_of(plan.rows, [](const ModelRow& row) { return row.use != ModelValue::Use::usual; });
  Lines cells;
  Lines lines(1);
  for (const ModelParameter& parameter : model.parameters) {
    lines[0].push_back(text_cell(parameter.name));
    std::ranges::transform(parameter.values, std::back_inserter(cells.emplace_back()), value_cell);
  }
  if (has_kinds) lines[0].emplace_back("(kind)");
  for (const ModelRow& row : plan.rows) {
    std::vector<std::string>& line = lines.emplace_back();
    for (size_t at = 0; at < cells.size(); ++at) line.push_back(cells[at][row.picks[at]]);
    if (has_kinds) line.emplace_back(name_of(row.use));
  }
  return lines;
}

bool is_text(const ModelValue& value) {
  const auto* real = std::get_if<double>(&value.content);
  return std::holds_alternative<std::string>(value.content) || (real != nullptr && !std::isfinite(*real));
}

void write_value(const ModelValue& value, JsonWriter& json) {
  is_text(value) ? json.value(value.text()) : json.literal(value.text());
}

}  // namespace

std::string plan_table(const ParameterModel& model, const ModelPlan& plan) {
  const auto visible = [](const std::string& text) {
    return text.empty() || text.front() == ' ' || text.back() == ' ' ? '"' + text + '"' : text;
  };
  return text_table(
      lines_of(model, plan, visible, [&](const ModelValue& value) { return visible(value.text()); }));
}

std::string plan_csv(const ParameterModel& model, const ModelPlan& plan) {
  // A line with one empty cell would read as no row.
  const auto text_cell = [](const std::string& text) { return text.empty() ? "\"\"" : csv_cell(text); };
  const auto value_cell = [&](const ModelValue& value) {
    return is_text(value) ? text_cell(value.text()) : value.text();
  };
  std::string text;
  for (const std::vector<std::string>& line : lines_of(model, plan, text_cell, value_cell)) {
    for (const std::string& cell : line) text.append(cell).append(&cell == &line.back() ? "\n" : ",");
  }
  return text;
}

std::string plan_json(const ParameterModel& model, const ModelPlan& plan) {
  JsonWriter json(2);
  json.object([&] {
    json.field("strength", std::min(model.strength, model.parameters.size()));
    json.key("rows").objects(plan.rows, [&](const ModelRow& row) {
      json.field("kind", name_of(row.use)).key("values").object([&] {
        for (size_t at = 0; at < row.picks.size(); ++at)
          write_value(model.parameters[at].values[row.picks[at]], json.key(model.parameters[at].name));
      });
    });
    json.key("impossible").objects(plan.impossible, [&](const ImpossibleValue& impossible) {
      const ModelParameter& parameter = model.parameters[impossible.parameter];
      write_value(parameter.values[impossible.value], json.field("parameter", parameter.name).key("value"));
      json.key("constraints").values(impossible.constraints);
    });
  });
  return json.text() + '\n';
}

}  // namespace robust
