#include "targets/models/model_file.h"

#include <fmt/core.h>

#include <set>
#include <stdexcept>

#include "targets/models/constraint.h"
#include "typevalues/toml_file.h"

namespace robust {
namespace {

using Use = ModelValue::Use;

void check_count(const Toml& list, size_t count, size_t most, std::string_view what) {
  if (count > most) list.fail(fmt::format("more than the limit of {} {}", most, what));
}

ModelValue::Content content_of(const Toml& value) {
  if (value.is_text()) return value.text();
  if (value.is_boolean()) return value.boolean();
  if (value.is_integer()) return value.integer();
  try {
    return value.number();
  } catch (const std::runtime_error&) {
    value.fail("a value is a string, a number, true or false");
  }
}

void add_values(const Toml& list, Use use, ModelParameter& parameter) {
  if (!list.is_array()) list.fail(fmt::format("\"{}\" must be a list of values", list.key()));
  std::set<std::string> texts;
  for (const ModelValue& value : parameter.values) texts.insert(value.text());
  for (const Toml& item : list.items()) {
    const std::string text = parameter.values.emplace_back(ModelValue{content_of(item), use}).text();
    if (!texts.insert(text).second)
      item.fail(fmt::format("{} has the value \"{}\" twice", parameter.name, text));
    check_count(item, texts.size(), ParameterModel::most_values, "values");
  }
}

ModelParameter parameter_of(const Toml& written) {
  // In TOML, a key that follows [parameters] belongs to it.
  if (written.key() == "constraints" || (written.key() == "strength" && written.is_integer()))
    written.fail(
        fmt::format("\"{}\" stands among the parameters: move it above [parameters]", written.key()));
  ModelParameter parameter{written.key()};
  const bool is_table = written.is_table();
  if (is_table) written.allow_only({"values", "single", "error"});
  add_values(is_table ? written.at("values") : written, Use::usual, parameter);
  if (parameter.values.empty()) written.fail(fmt::format("{} needs at least one value", parameter.name));
  for (const Use use : {Use::single, Use::error}) {
    if (const auto list = is_table ? written.find(name_of(use)) : std::nullopt)
      add_values(*list, use, parameter);
  }
  return parameter;
}

void add_constraints(const Toml& written, ParameterModel& model) {
  const std::vector<Toml> items = written.items();
  check_count(written, items.size(), ParameterModel::most_constraints, "constraints");
  ConstraintCompiler compiler(model.parameters);
  for (const Toml& item : items) {
    try {
      model.constraints.push_back(compiler.compile(item.text()));
    } catch (const std::invalid_argument& error) {
      item.fail(error.what());
    }
    model.constraint_names.push_back(
        fmt::format("{} (line {})", written.is_table() ? item.key() : item.text(), item.line()));
  }
}

}  // namespace

ParameterModel read_model(const std::filesystem::path& path) {
  const Toml file = Toml::read(path);
  file.allow_only({"strength", "parameters", "constraints"});
  ParameterModel model;
  if (const auto strength = file.find("strength")) {
    if (strength->integer() < 1) strength->fail("\"strength\" must be at least 1");
    model.strength = static_cast<size_t>(strength->integer());
  }
  const Toml parameters = file.at("parameters");
  if (!parameters.is_table())
    parameters.fail("\"parameters\" must be a table, with a key for each parameter");
  const std::vector<Toml> items = parameters.items();
  if (items.empty()) parameters.fail("there is no parameter");
  check_count(parameters, items.size(), ParameterModel::most_parameters, "parameters");
  for (const Toml& item : items) model.parameters.push_back(parameter_of(item));
  if (const auto constraints = file.find("constraints")) add_constraints(*constraints, model);
  return model;
}

}  // namespace robust
