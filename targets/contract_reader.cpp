#include "targets/contract_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "targets/property_reader.h"
#include "targets/selection.h"
#include "targets/signature.h"

namespace robust {
namespace {

using Kind = Clause::Kind;

constexpr size_t max_group_depth = 16;

const std::vector<Kind>& written_kinds() {
  static const std::vector<Kind> kinds{
      Kind::undefined,  Kind::shall_fail, Kind::may_fail,  Kind::shall_succeed, Kind::blocks,
      Kind::may_block,  Kind::slow,       Kind::may_raise, Kind::ends,          Kind::ensures,
      Kind::on_failure, Kind::always,     Kind::reference, Kind::cause};
  return kinds;
}

// The keys that a function and a group both have, and `own`.
std::vector<std::string> body_keys(std::vector<std::string> own) {
  own.insert(own.end(), {"let", "writes", "reports", "keeps_errno", "source", "uses", "drop", "tolerated"});
  for (const Kind kind : written_kinds()) own.emplace_back(name_of(kind));
  return own;
}

// Where a body's clauses come from.
struct Origin {
  std::string prefix;  // Of their names.
  std::string cause;   // The group or the family.
  std::string source;
  size_t depth = 0;
};

class Reader {
 public:
  Reader(Contract& contract, const ContractContext& context) : contract_(contract), context_(context) {}

  void read_body(const Toml& body, Scope& scope, const Origin& origin) {
    for (const Toml& let : body.items("let")) scope.names[let.key()] = parsed(let, scope, parse_expression);
    const size_t first_own = contract_.clauses.size();
    if (const std::optional<Toml> uses = body.find("uses")) {
      for (const Toml& use : uses->is_array() ? uses->items() : std::vector{*uses})
        read_use(use, scope, origin);
    }
    for (const std::string& name : body.texts("drop")) drop(body.at("drop"), name, first_own);
    if (const std::optional<Toml> reports = body.find("reports")) read_reports(*reports, scope);
    contract_.keeps_errno = body.boolean("keeps_errno", contract_.keeps_errno);
    for (const Toml& writes : body.items("writes")) read_writes(writes, scope);
    for (const Kind kind : written_kinds()) {
      for (const Toml& clause : body.items(name_of(kind)))
        add(clause, read_clause(kind, clause, scope, origin));
    }
    for (const Toml& tolerated : body.items("tolerated")) tolerate(tolerated, scope, first_own);
  }

  void read_deviation(const Toml& entry, const Scope& scope) {
    Clause clause{.kind = Kind::documented, .name = entry.key(), .source = entry.text("source")};
    if (const std::optional<Toml> when = entry.find("when"))
      clause.when = before_call(*when, scope, parse_condition);
    clause.covers = {entry.texts("clauses"), entry.texts("outcomes"), entry.text("says")};
    add(entry, std::move(clause));
  }

  void read_lifetime(const Toml& table, const Scope& scope) {
    if (const std::optional<Toml> creates = table.find("creates"))
      contract_.lifetime.creates = parsed(*creates, scope, parse_expression);
    if (const std::optional<Toml> destroys = table.find("destroys"))
      contract_.lifetime.destroys = parameter_number(*destroys, destroys->text(), scope);
  }

  void read_guessed(const Toml& written, const Scope& scope) {
    for (const std::string& name : written.texts()) {
      if (name == "reports") {
        contract_.reports.guessed = true;
      } else if (name == "creates") {
        contract_.lifetime.creates_guessed = true;
      } else if (name == "destroys") {
        contract_.lifetime.destroys_guessed = true;
      } else {
        contract_.parameters[parameter_number(written, name, scope)].guessed = true;
      }
    }
  }

 private:
  size_t parameter_number(const Toml& written, const std::string& name, const Scope& scope) const {
    const auto named = scope.names.find(name);
    if (named == scope.names.end() || named->second->form != Term::Form::parameter)
      written.fail(fmt::format("in {}: \"{}\" is not a parameter", contract_.name(), name));
    return named->second->number;
  }

  template <typename Parsed>
  Parsed parsed(const Toml& written, const Scope& scope,
                Parsed (*parse)(std::string_view, const Scope&)) const {
    try {
      return parse(expression_text(written), scope);
    } catch (const std::invalid_argument& error) {
      written.fail(fmt::format("in {}: {}", contract_.name(), error.what()));
    }
  }

  Condition before_call(const Toml& written, const Scope& scope,
                        Condition (*parse)(std::string_view, const Scope&)) const {
    Condition condition = parsed(written, scope, parse);
    if (condition->after_call) {
      written.fail(fmt::format("in {}: this is evaluated before the call, so it cannot use its outcome",
                               contract_.name()));
    }
    return condition;
  }

  void add(const Toml& written, Clause clause) {
    // A group that two others use says the same thing twice.
    const auto is_same = [&](const Clause& other) {
      return other.kind == clause.kind && other.name == clause.name;
    };
    if (const auto same = std::ranges::find_if(contract_.clauses, is_same); same != contract_.clauses.end()) {
      if (to_text(*same) == to_text(clause)) return;
      clause.name += "_again";
      add(written, std::move(clause));
      return;
    }
    add_clause(contract_, written, std::move(clause));
  }

  void drop(const Toml& written, const std::string& name, size_t first) {
    std::vector<Clause>& clauses = contract_.clauses;
    std::vector<std::string> known;
    const auto kept = std::remove_if(clauses.begin() + static_cast<std::ptrdiff_t>(first), clauses.end(),
                                     [&](const Clause& clause) {
                                       known.push_back(clause.name);
                                       return matches_any({name}, clause.name);
                                     });
    if (kept == clauses.end()) {
      written.fail(fmt::format("in {}: no group gives a clause \"{}\"{}", contract_.name(), name,
                               suggestion(name, known)));
    }
    clauses.erase(kept, clauses.end());
  }

  void tolerate(const Toml& written, const Scope& scope, size_t first) {
    const Condition condition = before_call(written, scope, parse_condition);
    bool found = false;
    for (size_t i = first; i < contract_.clauses.size(); ++i) {
      Clause& clause = contract_.clauses[i];
      if (clause.kind != Kind::undefined || !matches_any({written.key()}, clause.name)) continue;
      clause.tolerated.push_back(condition);
      found = true;
    }
    if (!found)
      written.fail(
          fmt::format("in {}: there is no undefined clause \"{}\"", contract_.name(), written.key()));
  }

  void read_use(const Toml& use, const Scope& scope, const Origin& origin) {
    const Application applied = parsed(use, scope, parse_application);
    const auto group = context_.groups.find(applied.name);
    if (group == context_.groups.end()) {
      use.fail(fmt::format("unknown group \"{}\"{}", applied.name,
                           suggestion(applied.name, keys_of(context_.groups))));
    }
    if (origin.depth == max_group_depth || ++uses_ > 16 * Contract::max_clauses) {
      use.fail(fmt::format("groups use each other too often, or more than {} deep", max_group_depth));
    }
    const Toml& body = group->second;
    static const std::vector<std::string> keys = body_keys({"parameters"});
    body.allow_only(keys);
    const std::vector<std::string> parameters = body.texts("parameters");
    if (parameters.size() != applied.arguments.size()) {
      use.fail(fmt::format("group \"{}\" takes {} arguments, not {}", applied.name, parameters.size(),
                           applied.arguments.size()));
    }
    Scope own{scope.support, scope.result};
    for (size_t i = 0; i < parameters.size(); ++i) own.names[parameters[i]] = applied.arguments[i];
    const bool after_parameter = !parameters.empty() && applied.arguments[0]->form == Term::Form::parameter;
    read_body(body, own,
              {(after_parameter ? applied.arguments[0]->text : applied.name) + ".", applied.name,
               body.text("source", origin.source), origin.depth + 1});
  }

  void read_reports(const Toml& written, const Scope& scope) {
    Reporting& reports =
        contract_.reports = {.way = Reporting::Way::condition, .error = parse_expression("errno", scope)};
    if (written.is_table()) {
      written.allow_only({"failed", "error", "codes"});
      reports.failed = parsed(written.at("failed"), scope, parse_condition);
      if (const std::optional<Toml> error = written.find("error"))
        reports.error = parsed(*error, scope, parse_expression);
      reports.codes = constants(written, "codes");
    } else if (written.text() == "errno") {
      reports.way = Reporting::Way::minus_one;
    } else if (written.text() == "null") {
      reports.failed = parse_condition("result == NULL", scope);
    } else if (written.text() == "code") {
      reports.failed = parse_condition("result != 0", scope);
      reports.error = parse_expression("result", scope);
    } else if (written.text() == "never") {
      reports = {};
    } else {
      written.fail(R"("reports" must be "errno", "null", "code", "never" or a table)");
    }
  }

  void read_writes(const Toml& written, const Scope& scope) {
    const size_t number = parameter_number(written, written.key(), scope);
    contract_.parameters[number].writes = before_call(written, scope, parse_expression);
  }

  static std::vector<std::string> constants(const Toml& table, const char* key) {
    std::vector<std::string> names = table.texts(key);
    if (std::ranges::find(names, "any") != names.end()) return {};
    for (const std::string& name : names) {
      if (!is_c_name(name)) table.at(key).fail(fmt::format("\"{}\" is not the name of a constant", name));
    }
    return names;
  }

  Clause read_clause(Kind kind, const Toml& written, const Scope& scope, const Origin& origin) const {
    Clause clause{.kind = kind, .name = origin.prefix + written.key(), .source = origin.source};
    if (!origin.cause.empty()) clause.cause = origin.cause + "." + written.key();
    if (written.is_text() && kind != Kind::ends && kind != Kind::reference) {
      if (clause.is_postcondition()) {
        clause.that = parsed(written, scope, parse_condition);
      } else {
        clause.when = before_call(written, scope, parse_condition);
      }
      return clause;
    }
    std::vector<std::string> keys{"when", "source", "cause", "guess"};
    if (kind == Kind::shall_fail || kind == Kind::may_fail) keys.emplace_back("error");
    if (kind == Kind::may_raise || kind == Kind::ends) keys.emplace_back("signal");
    if (kind == Kind::ends) keys.emplace_back("status");
    if (clause.is_postcondition()) keys.emplace_back("that");
    if (kind == Kind::reference) keys.insert(keys.end(), {"name", "of", "gives", "ulps"});
    written.allow_only(keys);

    clause.source = written.text("source", clause.source);
    clause.cause = written.text("cause", clause.cause);
    clause.guess = written.boolean("guess");
    if (const std::optional<Toml> when = written.find("when"))
      clause.when = before_call(*when, scope, parse_condition);
    if (clause.is_postcondition()) clause.that = parsed(written.at("that"), scope, parse_condition);
    if (kind == Kind::ends) {
      clause.by_signal = written.find("signal").has_value();
      clause.that = before_call(written.at(clause.by_signal ? "signal" : "status"), scope, parse_expression);
    } else {
      clause.names = constants(written, kind == Kind::may_raise ? "signal" : "error");
    }
    if (kind == Kind::reference) clause.reference = read_reference(written, scope);
    return clause;
  }

  Clause::Reference read_reference(const Toml& written, const Scope& scope) const {
    Clause::Reference reference{.name = written.at("name").text()};
    const Toml ulps = written.at("ulps");
    // A family can give its tolerance only as a string.
    reference.ulps = ulps.is_text() ? std::strtod(ulps.text().c_str(), nullptr) : ulps.number();
    for (const Toml& item : written.at("of").items())
      reference.of.push_back(parsed(item, scope, parse_expression));
    for (const Toml& item : written.at("gives").items())
      reference.gives.push_back(parsed(item, scope, parse_expression));
    if (reference.of.size() + reference.gives.size() > Contract::max_reals) {
      written.fail(fmt::format("\"of\" and \"gives\" hold more than {} expressions", Contract::max_reals));
    }
    return reference;
  }

  Contract& contract_;
  const ContractContext& context_;
  size_t uses_ = 0;
};

// A glob such as "*printf" means functions, and its condition names their parameters.
bool is_about(const Deviation& deviation, const Contract& contract) {
  return std::ranges::any_of(deviation.functions, [&](const std::string& glob) {
    return is_property(glob) == is_property(contract.function) &&
           (matches_any({glob}, contract.function) || matches_any({glob}, contract.name()));
  });
}

}  // namespace

void add_clause(Contract& contract, const Toml& written, Clause clause) {
  if (contract.clauses.size() == Contract::max_clauses)
    written.fail(fmt::format("{} has more than {} clauses", contract.name(), Contract::max_clauses));
  contract.clauses.push_back(std::move(clause));
}

std::string expression_text(const Toml& written) {
  if (written.is_boolean()) return written.boolean() ? "true" : "false";
  return written.is_integer() ? std::to_string(written.integer()) : written.text();
}

void read_surroundings(Contract& contract, const Toml& table, const Toml& file) {
  const std::string standard = file.text("standard");
  contract.source = table.text("source", standard.empty() ? "" : standard + ", " + contract.function);
  contract.header = table.text("header", file.text("header"));
  if (contract.header.empty())
    table.fail(fmt::format("{} needs a \"header\", here or at the top of the file", table.key()));
  contract.headers.insert(contract.header);
  for (const std::string& header : file.texts("headers")) contract.headers.insert(header);
  contract.first_headers = file.texts("include_first");
  contract.headers.insert(contract.first_headers.begin(), contract.first_headers.end());
  contract.setup = file.texts("setup");
  for (const std::string& library : file.texts("libraries")) {
    const bool is_path = library.find('/') != std::string::npos;
    contract.libraries.push_back(
        is_path ? std::filesystem::absolute(table.folder() / library).lexically_normal().string() : library);
  }
}

void read_clauses(Contract& contract, const Toml& body, Scope& scope, const ContractContext& context) {
  Reader(contract, context).read_body(body, scope, {.source = contract.source});
}

void read_deviation(Contract& contract, const Deviation& deviation, const Scope& scope,
                    const ContractContext& context) {
  Reader(contract, context).read_deviation(deviation.entry, scope);
}

Contract read_contract(const WrittenFunction& written, const ContractContext& context) {
  const Toml& table = written.table;
  static const std::vector<std::string> keys = body_keys(
      {"signature", "call", "macro", "only", "without", "each", "header", "creates", "destroys", "guessed"});
  table.allow_only(is_property(written.name()) ? property_keys() : keys);
  Contract contract{.function = written.function(), .place = table.place()};
  if (contract.function != written.name())
    contract.form = written.name().substr(contract.function.size() + 1);
  if (!is_c_name(contract.function.substr(written.prefix.size())) || !is_c_name("_" + contract.form)) {
    table.fail(fmt::format("\"{}\" is neither NAME nor NAME/FORM, of letters, digits and _", table.key()));
  }
  read_surroundings(contract, table, written.file);
  contract.macro = table.boolean("macro", false);
  read_signature(contract, table, context.dictionary);

  Scope scope{context.support, sort_of(contract.result_type)};
  for (size_t i = 0; i < contract.parameters.size(); ++i) {
    const Parameter& parameter = contract.parameters[i];
    scope.names[parameter.name] = parameter_term(parameter.name, i, *parameter.type);
  }
  Reader reader(contract, context);
  reader.read_body(table, scope, {.cause = written.family, .source = contract.source});
  reader.read_lifetime(table, scope);
  if (const std::optional<Toml> guessed = table.find("guessed")) reader.read_guessed(*guessed, scope);
  if (is_property(contract.function)) read_property(contract, table, scope, written.family);
  for (const Deviation& deviation : context.deviations) {
    if (is_about(deviation, contract)) reader.read_deviation(deviation.entry, scope);
  }
  // What is undefined for certain is a tally, whatever else is guessed of it.
  std::ranges::stable_sort(contract.clauses, {}, [](const Clause& clause) {
    return clause.kind != Kind::undefined ? 2 : clause.guess ? 1 : 0;
  });
  return contract;
}

}  // namespace robust
