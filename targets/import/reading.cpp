#include "targets/import/reading.h"

#include <fmt/core.h>

#include <algorithm>

#include "targets/contract.h"
#include "targets/import/lengths.h"
#include "typevalues/c_text.h"

namespace robust::import {
namespace {

using Kind = CType::Kind;

bool can_be_written(const CType& type) {
  const auto is_nameless = [](const std::string& text) {
    return text.find("(unnamed") != std::string::npos || text.find("(anonymous") != std::string::npos;
  };
  return !type.is(Kind::other) && !is_nameless(type.spelling) && !(type.is(Kind::record) && type.size < 0);
}

// A callback that only listens, answers with a number or allocates.
bool is_harmless(const CType& callback) {
  const bool has_duties = std::ranges::any_of(callback.parameters, [](const Variable& one) {
    return one.type.points_to(Kind::pointer) ||
           (one.type.points_to(Kind::character) && !one.type.target->is_const);
  });
  return is_allocator(callback) || callback.target->is(Kind::nothing) ||
         (callback.target->is_scalar() && !has_duties);
}

bool holds_pointers(const CType& record, const Declarations& declarations) {
  return std::ranges::any_of(declarations.records.at(record.plain).fields, [](const Variable& field) {
    return !field.type.is_scalar() && !(field.type.is(Kind::array) && field.type.target->is_scalar());
  });
}

std::string why_skipped(const Function& function) {
  if (!is_c_name(function.name)) return "its name has more than letters, digits and _";
  if (function.never_returns) return "it is declared never to return";
  if (!function.has_prototype) return "it is declared without its parameters";
  if (function.parameters().size() > Contract::max_parameters)
    return fmt::format("it has more than {} parameters", Contract::max_parameters);
  if (!can_be_written(function.result())) return "it returns a " + function.result().spelling;
  for (const Variable& parameter : function.parameters()) {
    if (!can_be_written(parameter.type)) return "there are no values of " + parameter.type.spelling;
    const bool has_a_place = &parameter == &function.parameters().back() && function.parameters().size() > 1;
    if (parameter.type.is(Kind::argument_list) && !has_a_place)
      return "its va_list does not follow its other parameters";
  }
  return "";
}

class Reader {
 public:
  Reader(const Function& function, const Evidence& evidence)
      : function_(function),
        evidence_(evidence),
        vocabulary_(evidence.vocabulary),
        reading_{.function = &function,
                 .words = words_in(function.name),
                 .sentences = sentences_in(function.comment),
                 .skipped = why_skipped(function)} {}

  Reading read() {
    if (!reading_.skipped.empty()) return std::move(reading_);
    for (size_t i = 0; i < function_.parameters().size(); ++i) reading_.uses.push_back(first_look(i));
    pair_lengths(reading_, vocabulary_);
    for (size_t i = 0; i < reading_.uses.size(); ++i) {
      Use& use = reading_.uses[i];
      if (use.role == Role::number)
        use.role = use.type().is(Kind::pointer) ? pointer_role(use, i) : value_role(use);
      if (use.type().is(Kind::pointer)) weigh_pointer(use, i);
      if (use.role == Role::array) weigh_length(use);
    }
    weigh_call();
    reading_.failure = evidence_.constants.failure_of(function_, reading_.sentences);
    return std::move(reading_);
  }

 private:
  bool says(const char* list, const Use& use) const {
    return vocabulary_.says(std::string("parameters.") + list, use.words);
  }
  bool does(const char* list) const {
    return vocabulary_.says(std::string("functions.") + list, reading_.words);
  }
  bool has_more_arguments() const {
    return function_.type.variadic || function_.parameters().back().type.is(Kind::argument_list);
  }

  std::string name_by_type(size_t at) const {
    const CType& type = function_.parameters()[at].type;
    const bool is_first_handle = at == 0 && !evidence_.handle_types.handle_of(type).empty();
    return is_first_handle ? "handle" : fmt::format("arg{}", at + 1);
  }

  std::string name_for(size_t at) const {
    static const Words reserved{"result", "error",   "errno",   "failed",   "old",
                                "in",     "reports", "creates", "destroys", "NULL"};
    std::string name = function_.parameters()[at].name;
    name.erase(0, name.find_first_not_of('_'));
    if (!is_c_name(name)) name = name_by_type(at);
    while (has(reserved, name) || name == function_.name ||
           std::ranges::count(reading_.uses, name, &Use::name) > 0)
      name += '_';
    return name;
  }

  Use first_look(size_t at) const {
    const Variable& declared = function_.parameters()[at];
    Use use{.declared = &declared,
            .name = name_for(at),
            .words = words_in(declared.name),
            .sentences = sentences_in(declared.comment)};
    for (const Sentence& sentence : reading_.sentences) {
      const bool is_about_it = sentence.parameter.empty()
                                   ? declared.name != "a" && mentions(sentence.text, declared.name)
                                   : sentence.parameter == declared.name;
      if (is_about_it) use.sentences.push_back(sentence);
    }
    if (const auto usual = function_.usual_arguments.find(at); usual != function_.usual_arguments.end())
      use.usual = usual->second;
    if (use.usual.empty() && says("version", use) && use.type().points_to(Kind::character) &&
        use.type().target->is_const && does("creates"))
      use.usual = evidence_.constants.version_text();
    use.handle = evidence_.handle_types.handle_of(use.type());
    if (!use.usual.empty()) {
      use.role = Role::fixed;
    } else if (!use.handle.empty()) {
      use.role = evidence_.handle_types.initialised_by(function_) == at ? Role::blank : Role::handle;
    } else if (at == 0 && use.words.empty() && use.type().plain == "const char *" && does("opens")) {
      use.role = Role::path;
    }
    return use;
  }

  Role value_role(Use& use) const {
    const CType& type = use.type();
    if (type.is(Kind::argument_list)) return Role::argument_list;
    if (type.is(Kind::record)) {
      if (!is_plain_data(type, evidence_.declarations)) use.doubt = "its fields may have to agree";
      return Role::structure_value;
    }
    use.is_limited =
        vocabulary_.says("demands", use.sentences) || vocabulary_.says("undefined", use.sentences);
    if (type.is(Kind::real)) return Role::real;
    const bool asks = !use.words.empty() && vocabulary_.says("parameters.truth", use.words[0]);
    if (type.is(Kind::boolean) || vocabulary_.says("types.truth", words_in(type)) ||
        (asks && !type.is(Kind::enumeration)))
      return Role::truth;
    if (type.is(Kind::integer) &&
        (evidence_.handle_types.is_numbered(type) || (use.words.size() == 1 && says("handle", use)))) {
      use.doubt = "it may be a handle, which only the library can give";
      return Role::index;
    }
    if (!type.is(Kind::enumeration) && says("descriptor", use)) return Role::descriptor;
    if (!type.is(Kind::enumeration) && is_like_a_size(*use.declared, vocabulary_)) return Role::amount;
    use.constants = evidence_.constants.taken_by(function_, *use.declared, use.sentences);
    if (use.constants != nullptr) return Role::choice;
    // A typedef of the library's own may hide a handle.
    const bool is_opaque = type.aliases.size() == 1 &&
                           vocabulary_.says("parameters.index", words_in(type.aliases[0])) &&
                           !type.aliases[0].starts_with('_');
    // Text for a number is likely to come from a table.
    const bool is_looked_up = !reading_.has_pointers() && function_.result().is(Kind::pointer) &&
                              function_.result().target->is_const;
    const bool is_a_code =
        !type.aliases.empty() && vocabulary_.says("parameters.choice", words_in(type.aliases[0]));
    const bool is_index = says("index", use) || is_a_code || says("choice", use) || is_opaque ||
                          is_looked_up || (use.words.empty() && reading_.has_pointers());
    return is_index ? Role::index : Role::number;
  }

  Role text_role(Use& use, size_t at) const {
    const bool is_last =
        at + 1 == reading_.uses.size() || reading_.uses[at + 1].type().is(Kind::argument_list);
    if (is_last && has_more_arguments() && (function_.prints || does("prints"))) return Role::format;
    if (says("format", use)) use.doubt = "it may be a format";
    if (says("path", use)) return Role::path;
    const bool opens = does("opens");
    if (says("mode", use) || (opens && use.words.empty() && at == 1)) return Role::mode;
    return opens && use.words.empty() ? Role::path : Role::string;
  }

  Role bytes_role(Use& use, size_t at) const {
    const CType& target = *use.type().target;
    if (points_to_text(use.type(), vocabulary_) && target.is_const) return text_role(use, at);
    const bool has_callback = std::ranges::any_of(
        reading_.uses, [](const Use& one) { return one.type().points_to(Kind::function); });
    const bool is_passed_on =
        says("cookie", use) || (has_callback && (use.words.empty() || says("context", use)));
    if (target.is(Kind::nothing) && !target.is_const && is_passed_on) return Role::cookie;
    use.doubt = "the header does not show how much it must hold, or what";
    return Role::memory;
  }

  Role pointer_role(Use& use, size_t at) const {
    const CType& target = *use.type().target;
    if (is_stream(use.type())) return Role::stream;
    if (target.is(Kind::function)) return Role::callback;
    if (use.type().count > 0) return Role::array;
    if (is_wide_text(use.type())) return Role::string;
    if (use.type().points_to_bytes()) return bytes_role(use, at);
    if (target.is(Kind::record) && use.type().count == 0) {
      if (!target.is_const && says("report", use) && !does("frees") &&
          !holds_pointers(target, evidence_.declarations))
        return Role::place;
      if (!is_plain_data(target, evidence_.declarations)) use.doubt = "its fields may have to agree";
      return Role::structure;
    }
    use.handle = evidence_.handle_types.handle_of(target);
    const bool is_plural = !use.words.empty() && use.words.back().size() > 2 &&
                           use.words.back().ends_with('s') &&
                           !vocabulary_.says("parameters.singular", use.words.back());
    const bool gives =
        says("output", use) || does("gets") || (!use.handle.empty() && (does("creates") || does("destroys")));
    const bool is_result =
        target.is_scalar() ? !is_plural || does("gets") : target.is(Kind::pointer) && gives;
    if (is_result && !target.is_const && use.type().count == 0) return Role::place;
    use.doubt = "the header does not show how much it must hold, or what";
    return Role::memory;
  }

  Null null_of(const Use& use, size_t at) const {
    if (function_.nonnull.contains(at)) return Null::forbidden;
    if (function_.nullable.contains(at) || use.role == Role::cookie) return Null::allowed;
    Null null = Null::forbidden;
    for (const Sentence& sentence : use.sentences) {
      if (vocabulary_.says("never_null", sentence) || vocabulary_.says("terminated", sentence)) continue;
      const bool is_its_own = !sentence.parameter.empty() ||
                              sentence.small.find(use.declared->name + " may be null") != std::string::npos;
      if (is_its_own && vocabulary_.says("may_be_null", sentence)) return Null::allowed;
      if (vocabulary_.says("null", sentence)) null = Null::perhaps;
    }
    return null;
  }

  void weigh_pointer(Use& use, size_t at) {
    use.null = use.role == Role::length_at ? Null::forbidden : null_of(use, at);
    if (use.role == Role::callback && !is_harmless(*use.type().target))
      use.doubt = "a stub may not do what the library counts on";
    if (at > 0 && says("limit", use) && use.role != Role::place &&
        reading_.uses[at - 1].type().plain == use.type().plain) {
      use.doubt = "it may be the end of the array before it";
      use.null = reading_.uses[at - 1].null = Null::perhaps;
      if (reading_.uses[at - 1].role != Role::handle)
        reading_.uses[at - 1].doubt = "it may be the start of an array";
    }
    if (use.role == Role::blank) {
      for (const Variable& field : evidence_.declarations.records.at(use.type().target->plain).fields) {
        if (evidence_.handle_types.preparer_of(field.type) != nullptr)
          use.doubt = "a field of it may have to be set first";
      }
    }
    if (evidence_.handle_types.is_numbered(*use.type().target) && !does("creates"))
      use.doubt = "it may hold a handle, which only the library can give";
    if (use.role == Role::fixed || use.role == Role::blank || use.role == Role::callback ||
        !use.doubt.empty())
      return;
    const CType& target = *use.type().target;
    const bool is_data = use.role != Role::handle && use.role != Role::place && use.role != Role::length_at &&
                         !target.is_const;
    if (is_data && (does("frees") || vocabulary_.says("origin", use.sentences)))
      use.doubt = "it may have to be memory of the library's own";
    if (use.role == Role::string && vocabulary_.says("origin", use.sentences))
      use.doubt = "it may have to come from the library";

    const bool holds_strings = target.points_to(Kind::character);
    if (use.role == Role::array &&
        (target.is(Kind::pointer) || !is_plain_data(target, evidence_.declarations)) && !holds_strings &&
        !target.is(Kind::nothing))
      use.doubt = "the header does not show what its elements must hold";
    if (use.role == Role::handle && says("relative", use))
      use.doubt = "it may have to be related to another argument";
  }

  // "buf must hold n bytes" says nothing new, but "n must be at least 16" does, and so does a KEY_SIZE_MIN.
  void weigh_length(const Use& array) {
    for (const size_t at : array.lengths) {
      Use& length = reading_.uses[at];
      if (evidence_.constants.has_least(array.words)) length.doubt = "it may have a least value";
      for (const Sentence& sentence : length.sentences) {
        if (vocabulary_.says("demands", sentence) && !mentions(sentence.text, array.declared->name))
          length.doubt = "the comment demands something of it";
      }
    }
  }

  void weigh_call() {
    for (const Sentence& sentence : reading_.sentences) {
      const auto is_about_a_number = [&](const Use& use) {
        return use.is_limited && mentions(sentence.text, use.declared->name);
      };
      if (vocabulary_.says("null", sentence) || std::ranges::any_of(reading_.uses, is_about_a_number))
        continue;
      if (vocabulary_.says("undefined", sentence))
        reading_.doubt = "its comment speaks of undefined behaviour";
      if (vocabulary_.says("demands", sentence) && vocabulary_.says("orders", sentence))
        reading_.doubt = "its comment demands an order of calls";
      if (vocabulary_.says("ends", sentence)) reading_.doubt = "its comment says that it may end the process";
    }
    for (const Use& use : reading_.uses) {
      const auto passes_memory = [&](const Constant& one) {
        return vocabulary_.says("constants.ownership", words_in(one.name));
      };
      if (use.role == Role::choice && (reading_.has(Role::array) || reading_.has(Role::string)) &&
          std::ranges::any_of(use.constants->constants, passes_memory))
        reading_.doubt = "a constant may make it free an argument";
    }
    if (does("ends")) reading_.doubt = "its name says that it may end the process";
    if (!reading_.uses.empty() && has_more_arguments() && !reading_.has(Role::format))
      reading_.doubt = "the header does not show its further arguments";
    if (does("unlinks") && std::ranges::count(reading_.uses, Role::handle, &Use::role) > 1)
      reading_.doubt = "its handles may have to be related";
  }

  const Function& function_;
  const Evidence& evidence_;
  const Vocabulary& vocabulary_;
  Reading reading_;
};

}  // namespace

bool Reading::has_doubt() const {
  return !doubt.empty() || std::ranges::any_of(uses, [](const Use& use) { return !use.doubt.empty(); });
}

bool Reading::has_pointers() const {
  return std::ranges::any_of(uses, [](const Use& use) { return use.type().is(Kind::pointer); });
}

bool Reading::has(Role role) const { return std::ranges::count(uses, role, &Use::role) > 0; }

bool is_allocator(const CType& function) {
  return function.target->points_to(Kind::nothing) &&
         std::ranges::any_of(function.parameters,
                             [](const Variable& one) { return one.type.is(Kind::integer); });
}

bool is_plain_data(const CType& type, const Declarations& declarations) {
  if (type.is(Kind::array)) return type.count > 0 && is_plain_data(*type.target, declarations);
  if (!type.is(Kind::record)) return type.is_scalar();
  const Record& record = declarations.records.at(type.plain);
  // A number beside an array is likely to say how much of it is in use.
  const auto is = [&](Kind kind) {
    return std::ranges::any_of(record.fields, [&](const Variable& field) { return field.type.is(kind); });
  };
  return !record.is_union && !(is(Kind::array) && is(Kind::integer) && record.fields.size() > 4) &&
         std::ranges::all_of(record.fields,
                             [&](const Variable& field) { return is_plain_data(field.type, declarations); });
}

Reading read_function(const Function& function, const Evidence& evidence) {
  return Reader(function, evidence).read();
}

}  // namespace robust::import
