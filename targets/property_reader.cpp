#include "targets/property_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "targets/contract_reader.h"

namespace robust {
namespace {

constexpr size_t max_lines = 64;

struct Line {
  std::string kind;
  Toml written;
};

// TOML gathers the lines of each kind in a table of their own.
std::vector<Line> lines_in_order(const Toml& table) {
  std::vector<Line> lines;
  for (const char* kind : {"output", "step", "assume", "claim"}) {
    if (const std::optional<Toml> all = table.find(kind); all && !all->is_table())
      all->fail(fmt::format("each {0} has a name: write {0}.NAME = ...", kind));
    for (const Toml& written : table.items(kind)) lines.push_back({kind, written});
  }
  std::ranges::stable_sort(lines, {}, [](const Line& line) { return line.written.line(); });
  return lines;
}

// "char[32]" and "char" both give a `char *`.
std::string output_of(const std::string& type) {
  const size_t bracket = type.ends_with(']') ? type.find('[') : std::string::npos;
  return fmt::format("({} *)unwritten(sizeof({}))", type.substr(0, bracket), type);
}

// Keywords, macros and the compiler's own functions have no address.
bool could_be_function(std::string_view name) {
  static const std::set<std::string_view> keywords{"sizeof", "void",   "if",    "for",
                                                   "while",  "switch", "return"};
  return !keywords.contains(name) && !name.starts_with("__") && sort_of(name) == Sort::unknown &&
         std::ranges::none_of(name, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

class PropertyReader {
 public:
  PropertyReader(Contract& contract, Scope scope, const std::string& family)
      : contract_(contract), scope_(std::move(scope)), family_(family) {}

  void read_step(const Toml& written, const std::string& call) {
    for (const CName& name : c_names(call)) {
      if (name.tag) continue;
      if (scope_.names.contains(name.text)) {
        used_.emplace(name.text);
      } else if (name.called && could_be_function(name.text) && scope_.support.find(name.text) == nullptr) {
        contract_.callees.emplace(name.text);
      }
    }
    const std::string& name = written.key();
    written.require_c_name();
    if (scope_.names.contains(name) || contract_.callees.contains(name) || is_outcome(name))
      fail(written, fmt::format("the name \"{}\" is taken", name));
    scope_.names[name] =
        std::make_shared<const Term>(Term{.form = Term::Form::outcome, .text = name, .after_call = true});
    contract_.steps.push_back({PropertyStep::Kind::call, name, call});
  }

  void read_assumption(const Toml& written) {
    const Condition assumed = condition(written, false);
    if (assumed->after_call) {
      contract_.steps.push_back({PropertyStep::Kind::assumption, written.key(), "", assumed});
      return;
    }
    Scope own{scope_.support, Sort::unknown, {{"assumed", assumed}}};
    const bool is_negated = assumed->form == Term::Form::unary && assumed->text == "!";
    add_clause(contract_, written,
               {.kind = Clause::Kind::undefined,
                .name = written.key(),
                .source = contract_.source,
                .when = is_negated ? assumed->operands[0] : parse_condition("!assumed", own)});
  }

  void read_claim(const Toml& written, bool is_after_last_step) {
    Clause clause{.kind = Clause::Kind::ensures, .name = written.key(), .source = contract_.source};
    if (!family_.empty()) clause.cause = family_ + "." + written.key();
    if (written.is_table()) {
      written.allow_only({"that", "source", "cause"});
      clause.source = written.text("source", clause.source);
      clause.cause = written.text("cause", clause.cause);
    }
    clause.that = condition(written.is_table() ? written.at("that") : written, is_after_last_step);
    if (!is_after_last_step)
      contract_.steps.push_back({PropertyStep::Kind::claim, clause.name, "", clause.that});
    add_clause(contract_, written, std::move(clause));
  }

  // A step that gives nothing cannot be stored in a variable.
  void forget_unused_names() {
    for (PropertyStep& step : contract_.steps) {
      if (step.kind == PropertyStep::Kind::call && !used_.contains(step.name)) step.name.clear();
    }
  }

  [[noreturn]] void fail(const Toml& written, std::string_view message) const {
    written.fail(fmt::format("in {}: {}", contract_.name(), message));
  }

 private:
  static bool is_outcome(std::string_view name) {
    return name == "result" || name == "errno" || name == "error" || name == "failed";
  }

  Condition condition(const Toml& written, bool is_final_claim) {
    try {
      Condition parsed = parse_condition(written.text(), scope_);
      note_steps(*parsed, is_final_claim);
      return parsed;
    } catch (const std::invalid_argument& error) {
      fail(written, error.what());
    }
  }

  void note_steps(const Term& term, bool is_final_claim) {
    const bool is_step = term.form == Term::Form::outcome && !is_outcome(term.text);
    if (is_step) used_.insert(term.text);
    const bool only_at_end = term.form == Term::Form::old || term.text == "errno";
    if ((term.form == Term::Form::outcome || term.form == Term::Form::old) && !is_step &&
        !(only_at_end && is_final_claim)) {
      throw std::invalid_argument(
          fmt::format("\"{}\" has no meaning here: keep what is needed in a step, and name that", term.text));
    }
    for (const Condition& operand : term.operands) note_steps(*operand, is_final_claim);
  }

  Contract& contract_;
  Scope scope_;
  const std::string& family_;
  std::set<std::string, std::less<>> used_;
};

}  // namespace

const std::vector<std::string>& property_keys() {
  static const std::vector<std::string> keys{"for_all", "only", "without",   "each",     "header",
                                             "source",  "let",  "assume",    "output",   "step",
                                             "claim",   "slow", "may_block", "may_raise"};
  return keys;
}

void read_property(Contract& contract, const Toml& table, Scope scope, const std::string& family) {
  PropertyReader reader(contract, std::move(scope), family);
  const std::vector<Line> lines = lines_in_order(table);
  if (lines.size() > max_lines) reader.fail(table, fmt::format("more than {} lines", max_lines));
  auto steps_left = std::ranges::count(lines, "step", &Line::kind);
  if (steps_left == 0 || std::ranges::count(lines, "claim", &Line::kind) == 0)
    reader.fail(table, "a property needs a step.NAME and a claim.NAME");
  for (const auto& [kind, written] : lines) {
    if (kind == "assume") {
      reader.read_assumption(written);
    } else if (kind == "claim") {
      reader.read_claim(written, steps_left == 0);
    } else {
      reader.read_step(written, kind == "output" ? output_of(written.text()) : written.text());
      if (kind == "step") --steps_left;
    }
  }
  reader.forget_unused_names();
}

}  // namespace robust
