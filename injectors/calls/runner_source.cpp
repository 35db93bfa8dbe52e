#include "injectors/calls/runner_source.h"

#include <fmt/core.h>

#include <set>
#include <stdexcept>

#include "injectors/calls/call_text.h"
#include "injectors/calls/term_source.h"
#include "typevalues/made_value.h"

namespace robust {
namespace {

using Kind = Clause::Kind;

// Each file pays for its headers and support functions again, but one file cannot use two cores.
constexpr size_t file_size = 250 << 10;

class FileWriter {
 public:
  FileWriter(const Support& support, const Support& plain) : needs_(support, plain) {}

  void include(const std::set<std::string>& headers) { headers_.insert(headers.begin(), headers.end()); }

  void include_for(const Contract& contract) {
    include(contract.headers);
    if (!contract.first_headers.empty()) first_headers_ = contract.first_headers;
  }

  void add(std::string key, std::string owner, std::string_view text) {
    size_ += text.size();
    body_.push_back({std::move(key), std::move(owner), needs_.add(text)});
  }

  size_t size() const { return size_; }

  SourceFile finish() {
    SourceFile file;
    headers_.insert(usual_headers().begin(), usual_headers().end());
    for (const Definition& needed : needs_.definitions())
      headers_.insert(needed.headers.begin(), needed.headers.end());
    for (const std::string& header : in_include_order(headers_, first_headers_)) {
      file.push_back(
          {header_key(header), "",
           fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#else\n#error there is no <{0}>\n#endif\n",
                       header)});
    }
    file.push_back({"", "", "#include \"case.h\"\n"});
    for (const Definition& needed : needs_.definitions())
      file.push_back({"support " + needed.place, "", needed.text + "\n"});
    file.insert(file.end(), body_.begin(), body_.end());
    return file;
  }

 private:
  Support::Needs needs_;
  std::set<std::string> headers_;
  std::vector<std::string> first_headers_;
  SourceFile body_;
  size_t size_ = 0;
};

// `is.NAME` becomes an element of the array `is`.
std::string probe_text(const Type& type, const Fact& fact) {
  const std::vector<CToken> tokens = c_tokens(fact.probe);
  std::string text;
  const char* copied = fact.probe.data();
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].text != "is" || tokens[i + 1].text != ".") continue;
    const std::string_view name = tokens[i + 2].text;
    const std::optional<size_t> number = type.fact_named(name);
    if (!number || (number >= type.fact_named(fact.name) && !type.facts[*number].probe.empty())) {
      throw std::runtime_error(fmt::format("{}: type \"{}\" has no fact \"{}\" before this one{}", fact.place,
                                           type.name, name,
                                           number ? "" : suggestion(name, type.fact_names())));
    }
    text.append(copied, tokens[i].text.begin()).append(fmt::format("is[{}]", *number));
    copied = name.data() + name.size();
  }
  return text.append(copied);
}

void write_maker(FileWriter& file, const Type& type, size_t number) {
  const std::string own = key_of(type);
  file.add(
      own, own,
      fmt::format(
          "typedef {1};\nrb_type_{0} rb_make_{0}(const struct rb_value *rb) {{\n  switch (rb->index) {{\n",
          number, c_declaration(type.c, fmt::format("rb_type_{}", number))));
  for (size_t i = 0; i < type.values.size(); ++i) {
    file.add(key_of(type, type.values[i]), own,
             fmt::format("  case {}: return (rb_type_{})({});\n", i, number, type.values[i].make));
  }
  if (type.random) {
    const char* number_type = is_made_of(type, RandomValues::Stream::real) ? "double" : "int64_t";
    const std::string make =
        random_make(type, "rb->data", "rb->size", fmt::format("(*(const {} *)rb->data)", number_type));
    file.add(random_key(type), own, fmt::format("  default: return (rb_type_{})({});\n", number, make));
  }
  file.add(own, own, "  }\n  __builtin_trap();\n}\n");
  if (type.setting != Setting::first) return;
  file.add(own, own,
           fmt::format("rb_type_{0} rb_settled_{0};\nvoid rb_settle_{0}(const struct rb_value *rb) {{ "
                       "rb_settled_{0} = rb_make_{0}(rb); }}\n",
                       number));
}

// It reports the facts as probed, the facts as declared, and then the value's number and its bits.
void write_survey(FileWriter& file, const Type& type, size_t number, const std::string& setup) {
  const std::string own = key_of(type);
  const size_t count = type.facts.size();
  file.add(
      own, own,
      fmt::format(
          "void rb_survey_{0}(const struct rb_value *rb) {{\n  int64_t is[{1}] = {{0}};\n  rb_building(0);\n"
          "{3}  rb_type_{0} self = rb_make_{0}(rb);\n  {2};\n  rb_built();\n  switch (rb->index) {{\n",
          number, 2 * count + 2, type.undo, setup));
  for (size_t i = 0; i < type.values.size(); ++i) {
    std::string declared;
    for (const auto& [name, said] : type.values[i].declared) {
      const size_t fact = *type.fact_named(name);
      declared += fmt::format(" is[{}] = is[{}] = ({});", fact, count + fact, said);
    }
    if (!declared.empty())
      file.add(key_of(type, type.values[i]), own, fmt::format("  case {}:{} break;\n", i, declared));
  }
  file.add(own, own, "  }\n");
  for (size_t i = 0; i < count; ++i) {
    const Fact& fact = type.facts[i];
    if (fact.probe.empty()) continue;
    file.add(
        key_of(type, fact), own,
        fmt::format("  is[{}] = {}({});\n", i, fact.is_number ? "(int64_t)" : "!!", probe_text(type, fact)));
  }
  if (is_made_of(type, RandomValues::Stream::integer))
    file.add(own, own, fmt::format("  RB_INTEGER(self, is + {});\n", 2 * count));
  if (is_made_of(type, RandomValues::Stream::real))
    file.add(own, own, fmt::format("  RB_REAL(self, is + {});\n", 2 * count));
  file.add(own, own, "  rb_facts(is, sizeof is);\n}\n");
}

class CaseWriter {
 public:
  CaseWriter(const Contract& contract, const RunnerIndex& index)
      : contract_(contract),
        index_(index),
        text_(contract, variables(contract), [](const Term& parameter, const Term& fact) {
          return fmt::format("rb[{}].facts[{}]", parameter.number, fact.number);
        }) {}

  std::string function() {
    const std::string outcome = text_.outcome();
    const std::string outcome_olds = olds_of("true");
    const std::string checks = postconditions();
    const std::uint32_t number = index_.contracts.at(contract_.name());
    const TermSource terms = term_source(contract_, text_, number);
    std::string body =
        fmt::format("{}void rb_case_{}(const struct rb_value *rb) {{\n", terms.function, number);
    if (terms.is_plain) body += early_weighing(terms);
    if (!contract_.setup.empty()) body += "  rb_building(0);\n" + setup_text(contract_);
    for (const size_t i : parameters_with(contract_, {Setting::first, Setting::none, Setting::in_order}))
      body += value(i);
    body += "  rb_built();\n" + preconditions();
    if (!terms.is_plain) body += "  if (rb_weighing()) " + terms.weighing;
    body += outcome_olds + olds_ + text_.function_pointer();
    std::string undo;
    for (const size_t i : parameters_with(contract_, {Setting::last})) {
      body += value(i);
      undo.insert(0, fmt::format("  {};\n", contract_.parameters[i].type->undo));
    }
    body += call() + "  const int errno_after = rb_returned();\n" + undo;
    if (text_.has_result()) body += "  RB_RESULT(result);\n";
    return body + outcome + "  if (failed) rb_failed(error);\n  if (!rb_defined) return;\n" + checks + "}\n";
  }

 private:
  static std::vector<std::string> variables(const Contract& contract) {
    std::vector<std::string> names;
    names.reserve(contract.parameters.size());
    for (const Parameter& parameter : contract.parameters) names.push_back("p_" + parameter.name);
    return names;
  }

  std::string value(size_t parameter) const {
    const Type& type = *contract_.parameters[parameter].type;
    const std::uint32_t number = index_.types.at(type.name);
    const std::string variable = c_declaration(type.c, text_.variable(parameter));
    if (type.setting == Setting::first)
      return fmt::format("  extern __typeof__({0}) rb_settled_{1};\n  {2} = rb_settled_{1};\n", type.c,
                         number, variable);
    return fmt::format(
        "  extern __typeof__({0}) rb_make_{1}(const struct rb_value *);\n  rb_building({2});\n  {3} = "
        "rb_make_{1}(rb + {2});\n",
        type.c, number, parameter, variable);
  }

  // A property that fails has met an assumption that does not hold.
  std::string call() {
    if (!is_property(contract_.function)) return "  rb_calling();\n" + text_.call();
    return "  if (!rb_defined) return;\n  rb_calling();\n" + text_.steps([&](const Clause* claim) {
      return claim == nullptr
                 ? "rb_returned(); rb_failed(0); return;"
                 : fmt::format("rb_returned(); rb_suspect({}); return;", claim - contract_.clauses.data());
    });
  }

  // Facts travel with the request, so the values that only they speak of need not be built.
  std::string early_weighing(const TermSource& terms) const {
    std::string text = "  if (rb_weighing()) {\n  const bool rb_defined = true;\n";
    for (size_t i = 0; i < contract_.parameters.size(); ++i) {
      if ((terms.built >> i & 1) != 0) text += value(i);
    }
    return text + "  " + terms.weighing + "  }\n";
  }

  std::string preconditions() {
    std::string undefined = "false";
    std::string if_defined;
    std::string in_any_case;
    for (size_t i = 0; i < contract_.clauses.size(); ++i) {
      const Clause& clause = contract_.clauses[i];
      const std::string when = clause.when ? text_(clause.when) : "true";
      if (clause.kind == Kind::undefined) {
        undefined += fmt::format(" || (({}) && rb_hold({}))", when, i);
      } else if (clause.kind >= Kind::blocks && clause.kind <= Kind::may_raise) {
        const bool is_risky = clause.when && clause.when->follows_pointers;
        in_any_case +=
            fmt::format("  if ({}({})) rb_hold({});\n", is_risky ? "!rb_defined || " : "", when, i);
      } else if (clause.kind == Kind::ends) {
        if_defined += fmt::format("    if (!rb_ends && ({})) rb_ends = rb_hold({}), rb_due_end({});\n", when,
                                  i, text_(clause.that));
      } else {
        if_defined += fmt::format("    if ({}) rb_hold({});\n", when, i);
      }
    }
    for (size_t i = 0; i < contract_.parameters.size(); ++i) {
      const std::string size = writable_size(text_, contract_.parameters[i]);
      if (!size.empty())
        if_defined +=
            fmt::format("    rb_may_write({}, (const void *){}, {});\n", i, text_.variable(i), size);
    }
    return fmt::format(
        "  const bool rb_defined = !({});\n  if (rb_defined) {{\n    bool rb_ends = false;\n{}  }}\n{}",
        undefined, if_defined, in_any_case);
  }

  // The comma drops qualifiers, and turns an array into a pointer.
  std::string olds_of(const std::string& needed) {
    std::string lines;
    for (const CallText::Old& old : text_.take_olds()) {
      lines += fmt::format("  __typeof__((0, {1})) {0} = {{0}};\n  if (rb_defined && {2}) {0} = {1};\n",
                           old.name, old.expression, needed);
    }
    return lines;
  }

  std::string postconditions() {
    std::string checks;
    std::string references;
    for (size_t i = 0; i < contract_.clauses.size(); ++i) {
      const Clause& clause = contract_.clauses[i];
      const std::string held = clause.when ? fmt::format("rb_held({})", i) : "true";
      if (clause.is_postcondition() && !text_.is_among_steps(clause)) {
        const char* outcome = clause.kind == Kind::ensures      ? "!failed && "
                              : clause.kind == Kind::on_failure ? "failed && "
                                                                : "";
        checks += fmt::format("  if ({0}{1} && (rb_suspect({2}), {3})) rb_acquit({2});\n", outcome, held, i,
                              text_(clause.that));
      } else if (clause.kind == Kind::reference) {
        references += fmt::format("  if ({}) {{\n", held);
        for (const auto* list : {&clause.reference.of, &clause.reference.gives}) {
          for (const Condition& number : *list)
            references += fmt::format("    rb_real({0}, RB_DIGITS({0}));\n", text_(number));
        }
        references += "    return;\n  }\n";
      }
      olds_ += olds_of(held);
    }
    return checks + references;
  }

  const Contract& contract_;
  const RunnerIndex& index_;
  CallText text_;
  std::string olds_;
};

// What was left out of the other files is null here, being weak.
void write_tables(FileWriter& file, const RunnerIndex& index, const std::vector<const Type*>& types) {
  std::string declarations;
  std::string tables = "rb_case *const rb_contracts[] = {\n";
  for (size_t i = 0; i < index.contracts.size(); ++i) {
    declarations += fmt::format("extern rb_case rb_case_{} __attribute__((weak));\n", i);
    tables += fmt::format("  rb_case_{},\n", i);
  }
  tables += "};\nconst struct rb_type rb_types[] = {\n";
  for (size_t i = 0; i < types.size(); ++i) {
    declarations += fmt::format(
        "extern rb_case rb_survey_{0} __attribute__((weak)), rb_settle_{0} __attribute__((weak));\n", i);
    tables += fmt::format("  {{rb_survey_{0}, rb_settle_{0}}},\n", i);
  }
  file.add("", "",
           declarations + tables +
               fmt::format("  {{0}}\n}};\nconst unsigned rb_constant_count = {};\n", index.constants.size()));
  file.add("", "", "int64_t rb_constant(unsigned number) {\n  switch (number) {\n");
  for (const auto& [name, number] : index.constants)
    file.add(constant_key(name), "", fmt::format("  case {}: return {};\n", number, name));
  file.add("", "", "  }\n  return 0;\n}\n");
}

bool enter(std::map<std::string, std::uint32_t>& numbers, const std::string& name) {
  return numbers.try_emplace(name, static_cast<std::uint32_t>(numbers.size())).second;
}

}  // namespace

std::string random_make(const Type& type, const std::string& data, const std::string& size,
                        const std::string& number) {
  return rename(type.random->make, [&](const CName& name) -> std::optional<std::string> {
    if (name.text == "data") return data;
    if (name.text == "size") return size;
    return name.text == "number" ? std::optional(number) : std::nullopt;
  });
}

RunnerSource runner_source(std::span<const Contract> contracts, const Support& support,
                           const Support& plain) {
  RunnerSource source;
  std::vector<const Type*> types;
  std::vector<const Contract*> first_users;  // Only their headers declare the T of a generic type.
  for (const Contract& contract : contracts) {
    enter(source.index.contracts, contract.name());
    for (const std::string& code : contract.reports.codes) enter(source.index.constants, code);
    for (const Clause& clause : contract.clauses) {
      for (const std::string& name : clause.names) enter(source.index.constants, name);
    }
    for (const Parameter& parameter : contract.parameters) {
      if (!enter(source.index.types, parameter.type->name)) continue;
      types.push_back(parameter.type);
      first_users.push_back(&contract);
    }
  }

  std::optional<FileWriter> file(std::in_place, support, plain);
  const auto next_file_if_full = [&] {
    if (file->size() < file_size) return;
    source.files.push_back(file->finish());
    file.emplace(support, plain);
  };
  for (size_t i = 0; i < types.size(); ++i) {
    file->include(types[i]->headers);
    const Contract& user = *first_users[i];
    if (types[i]->name.ends_with('>') || !user.setup.empty() || !user.first_headers.empty())
      file->include_for(user);
    write_maker(*file, *types[i], i);
    write_survey(*file, *types[i], i, setup_text(user));
    next_file_if_full();
  }
  for (const Contract& contract : contracts) {
    file->include_for(contract);
    for (const Parameter& parameter : contract.parameters) file->include(parameter.type->headers);
    file->add(key_of(contract), function_key(contract.function),
              CaseWriter(contract, source.index).function());
    next_file_if_full();
  }
  for (const Contract& contract : contracts) file->include_for(contract);
  write_tables(*file, source.index, types);
  source.files.push_back(file->finish());
  return source;
}

}  // namespace robust
