#include "targets/import/function_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "targets/import/lengths.h"
#include "targets/suite.h"
#include "typevalues/c_text.h"

namespace robust::import {
namespace {

using Kind = CType::Kind;

constexpr size_t max_codes = 64;
constexpr size_t max_methods = 8;

class FunctionWriter {
 public:
  FunctionWriter(const Reading& reading, SuiteParts& parts)
      : reading_(reading),
        parts_(parts),
        table_(has(Suite::file_keys(), reading.name()) ? toml_text(reading.name() + "/call")
                                                       : reading.name()) {}

  Table write(const std::string& header) {
    write_signature();
    if (!header.empty()) table_.text("header", header);
    // A length that is passed by reference is checked before it is read.
    for (const bool by_reference : {true, false}) {
      for (const Use& use : reading_.uses) {
        if ((use.role == Role::length_at) == by_reference) ask_of(use);
      }
    }
    // A failure is put down to the first guess that holds, so the vaguest go last.
    groups_.insert(groups_.end(), last_groups_.begin(), last_groups_.end());
    write_failure();
    table_.list("uses", groups_);
    table_.list("drop", dropped_);
    for (const auto& [name, when] : guesses_)
      table_.put("undefined." + name, fmt::format("{{ when = {}, guess = true }}", toml_text(when)));
    if (!doubtful_.empty()) {
      table_.put("undefined.doubtful",
                 fmt::format("{{ when = {}, guess = true, cause = \"doubtful values\" }}",
                             toml_text(fmt::format("{}", fmt::join(doubtful_, " || ")))));
    }
    write_allowances();
    write_lifetime();
    write_doubts();
    return std::move(table_);
  }

 private:
  bool does(const char* list) const {
    return parts_.evidence.vocabulary.says(std::string("functions.") + list, reading_.words);
  }
  void use_group(const char* group, const std::string& arguments) {
    groups_.push_back(fmt::format("{}({})", group, arguments));
  }
  void guess(const Use& use, const char* name, const std::string& when) {
    guesses_.emplace_back(use.name + "_" + name, when);
  }

  void write_signature() {
    Words parameters;
    for (const Use& use : reading_.uses) {
      if (use.role != Role::argument_list)
        parameters.push_back(parts_.types.type_of(reading_, use) + " " + use.name);
    }
    const CType& result = reading_.function->result();
    const bool is_odd = result.spelling.find('(') != std::string::npos;
    table_.text("signature", fmt::format("{} ({})",
                                         result.is(Kind::nothing) ? "void"
                                         : is_odd                 ? "void *"
                                                                  : result.spelling,
                                         fmt::join(parameters, ", ")));
    if (!reading_.function->type.variadic && !reading_.has(Role::argument_list)) return;
    table_.text("call", parts_.code.call_with(reading_, reading_.has(Role::format)
                                                            ? "\"abc\", 1"
                                                            : "(long[64]){0}, (long[64]){0}, NULL, NULL"));
  }

  void ask_pointer(const char* group, const Use& use, const std::string& more = "") {
    use_group(group, use.name + more);
    if (use.null != Null::forbidden) dropped_.push_back(use.name + ".null");
    if (use.null == Null::perhaps) last_groups_.push_back(fmt::format("perhaps_null({})", use.name));
  }

  void ask_of_array(const Use& use) {
    const CType& element = *use.type().target;
    Words factors;
    for (const size_t at : use.lengths)
      factors.push_back((reading_.uses[at].role == Role::length_at ? "*" : "") + reading_.uses[at].name);
    if (factors.empty()) factors.push_back(std::to_string(use.type().count));
    if (element.size > 1) factors.push_back(fmt::format("sizeof(*{})", use.name));
    const std::string length = fmt::format("{}", fmt::join(factors, " * "));
    const bool is_text =
        element.is_const && points_to_text(use.type(), parts_.evidence.vocabulary) && !use.lengths.empty();
    // A length that may only be a result says nothing of the array.
    if (!use.doubt.empty() && !use.lengths.empty()) {
      ask_pointer(element.is_const ? "some_pointer" : "some_output", use);
      guess(use, "too_short", fmt::format("{0}.size < {1} || {1} < 0", use.name, length));
      return;
    }
    ask_pointer(is_text                                         ? "some_text"
                : element.is_const || element.is(Kind::pointer) ? "some_bytes"
                                                                : "some_room",
                use, ", " + length);
    const Vocabulary& vocabulary = parts_.evidence.vocabulary;
    if (is_text && (vocabulary.says("parameters.label", use.words) ||
                    vocabulary.says("terminated", reading_.sentences) || use.words.empty()))
      guess(use, "unterminated", fmt::format("!{}.terminated", use.name));
    if (use.lengths.size() > 1)
      guess(use, "item_too_long",
            fmt::format("{0} > {2}.size || {1} > {2}.size", factors[0], factors[1], use.name));
  }

  void doubt(const Use& use, const std::string& why) { doubts_.emplace_back(&use, why); }

  void ask_of_handle(const Use& use) {
    const Handles& handles = parts_.handles;
    const Handle& handle = handles.of(use);
    ask_pointer("some_handle", use);
    const std::set<Words> kinds = handles.kinds_for(reading_, use);
    std::vector<Maker> fitting = handle.makers;
    std::erase_if(fitting, [&](const Maker& maker) { return !kinds.empty() && !kinds.contains(maker.kind); });
    Words facts;
    for (const Words& kind : kinds) facts.push_back(fmt::format("!{}.{}", use.name, fact_of(kind)));
    if (!facts.empty() && !fitting.empty())
      guess(use, "of_another_kind", fmt::format("{}", fmt::join(facts, " && ")));
    if (!handle.makers.empty() && std::ranges::all_of(fitting, &Maker::is_doubtful)) {
      doubt(use, "it is built on a guess");
    } else if (std::ranges::any_of(handle.makers, [](const Maker& one) {
                 return one.is_doubtful || (one.user && one.use_is_doubtful);
               })) {
      doubtful_.push_back(use.name + ".doubtful");
    }
    if (handles.destroyed_by(reading_) || does("frees")) {
      if (std::ranges::all_of(fitting, &Maker::is_borrowed)) {
        doubt(use, "it is only borrowed");
      } else if (std::ranges::any_of(fitting, &Maker::is_borrowed)) {
        guess(use, "borrowed", use.name + ".borrowed");
      }
    } else {
      ask_of_state(use, fitting);
    }
    const bool is_another = std::ranges::find(reading_.uses, use.handle, &Use::handle)->name != use.name;
    if ((kinds.empty() || is_another) && handle.kinds_are_types)
      doubt(use, "the header does not show which kind it must be");
    const auto owns_it = [&](const Use& other) {
      return other.role == Role::handle && handle.owners.contains(other.handle);
    };
    if (std::ranges::any_of(reading_.uses, owns_it)) doubt(use, "it may have to belong to another argument");
  }

  void ask_of_state(const Use& use, const std::vector<Maker>& makers) {
    const bool is_subject = &use == reading_.uses.data();
    if (std::ranges::any_of(makers, [](const Maker& one) { return static_cast<bool>(one.supplier); })) {
      const bool configures = parts_.handles.supplies(reading_) || (is_subject && does("sets"));
      if (configures) guess(use, "prepared_already", use.name + ".prepared");
      if (!configures) doubt(use, "it may have to be in another state");
    }
    if (is_subject && parts_.handles.of(use).holds_results && !does("sets"))
      doubt(use, "another call may have to fill it first");
    if (is_subject && does("continues")) doubt(use, "another call may have to come first");
    if (is_subject && does("takes")) doubt(use, "it may have to hold something");
  }

  void ask_of_number(const Use& use) {
    const bool has_objects = reading_.has(Role::handle) || reading_.has(Role::place) ||
                             reading_.has(Role::structure) || reading_.has(Role::array) ||
                             reading_.has(Role::string);
    if (use.is_limited && use.role != Role::choice) doubt(use, "the comment demands something of it");
    if (use.role == Role::choice) use_group("among_constants", use.name);
    if (use.role == Role::amount)
      use_group(has_objects && !parts_.handles.created_by(reading_) ? "within_range" : "some_amount",
                use.name);
    if (use.role == Role::index) use_group("small_index", use.name);
    if (use.role == Role::index && reading_.has_pointers() && !use.is_limited &&
        !parts_.evidence.vocabulary.says("parameters.choice", use.words))
      doubt(use, "even 0 may be out of range");
    if (use.role == Role::number) use_group("some_number", use.name);
  }

  void ask_of_methods(const Use& use) {
    const auto record = parts_.evidence.declarations.records.find(use.type().target->plain);
    if (record == parts_.evidence.declarations.records.end() || record->second.is_union) return;
    size_t count = 0;
    for (const Variable& field : record->second.fields) {
      if (field.type.is(Kind::pointer) && field.type.target->is(Kind::function) && ++count <= max_methods)
        use_group("some_method", fmt::format("{0}, {0}->{1}", use.name, field.name));
    }
  }

  void ask_of(const Use& use) {
    if (!use.doubt.empty()) doubt(use, use.doubt);
    switch (use.role) {
      case Role::fixed: return use_group("among_constants", use.name);
      case Role::string:
      case Role::path:
      case Role::mode:
      case Role::format: return ask_pointer("some_string", use);
      case Role::array: return ask_of_array(use);
      case Role::memory:
        return ask_pointer(use.type().target->is_const ? "some_pointer" : "some_output", use);
      case Role::length_at:
      case Role::place:
      case Role::blank: return ask_pointer("some_output", use);
      case Role::stream: return ask_pointer("some_handle", use);
      case Role::handle: return ask_of_handle(use);
      case Role::callback:
        if (use.type().target->target->is_whole_number()) doubtful_.push_back(use.name + ".doubtful");
        return ask_pointer("some_callback", use);
      case Role::structure:
        ask_pointer(use.type().target->is_const ? "some_input" : "some_output", use);
        ask_of_methods(use);
        [[fallthrough]];
      case Role::structure_value: return doubtful_.push_back(use.name + ".doubtful");
      case Role::length:
      case Role::cookie:
      case Role::argument_list: return;
      default: return ask_of_number(use);
    }
  }

  void write_failure() {
    const Failure& failure = reading_.failure;
    if (failure.when.empty()) return;
    guessed_.emplace_back("reports");
    if (failure.codes == nullptr) {
      table_.put("reports", reading_.function->result().is(Kind::pointer)
                                ? "\"null\""
                                : fmt::format("{{ failed = {} }}", toml_text(failure.when)));
      table_.text("may_fail.any", "true");
      return;
    }
    groups_.push_back(failure.success + "_or_error");
    const auto [group, is_new] = parts_.groups.try_emplace(groups_.back(), "group." + groups_.back());
    if (!is_new) return;
    Words codes;
    for (const Constant& code : failure.codes->constants) {
      const bool is_error = failure.when == "result < 0" ? code.value < 0 : code.name != failure.success;
      if (is_error && codes.size() < max_codes && is_c_name(code.name)) codes.push_back(code.name);
    }
    group->second.text("reports.failed", failure.when);
    group->second.text("reports.error", "result");
    group->second.list("reports.codes", codes);
    group->second.text("may_fail.any", "true");
  }

  void write_allowances() {
    if (does("waits")) table_.put("may_block.by_name", "{ when = \"true\", guess = true }");
    if (parts_.evidence.declarations.jumps && reading_.has(Role::handle))
      table_.put("may_raise.nowhere_to_jump", "{ signal = [\"SIGABRT\"], guess = true }");
  }

  void write_lifetime() {
    if (const Step step = parts_.handles.created_by(reading_)) {
      const Use* use = step.at ? &reading_.uses[*step.at] : nullptr;
      table_.text("creates", use == nullptr ? "result" : (use->role == Role::place ? "*" : "") + use->name);
      if (!does("creates") && !does("copies") && !reading_.function->allocates)
        guessed_.emplace_back("creates");
    }
    const Step step = parts_.handles.destroyed_by(reading_);
    if (!step || reading_.uses[*step.at].role != Role::handle) return;
    table_.text("destroys", reading_.uses[*step.at].name);
    if (parts_.evidence.vocabulary.says("functions.counts_references", reading_.words))
      guessed_.emplace_back("destroys");
  }

  void write_doubts() {
    for (const auto& [use, why] : doubts_) {
      if (has(guessed_, use->name)) continue;
      table_.comment(fmt::format("{}: {}.", use->name, why));
      guessed_.push_back(use->name);
    }
    if (!reading_.doubt.empty()) {
      table_.comment(fmt::format("The call: {}.", reading_.doubt));
      table_.put("shall_succeed.at_any_time", "{ guess = true }");
    }
    table_.list("guessed", guessed_);
  }

  const Reading& reading_;
  SuiteParts& parts_;
  Table table_;
  Words groups_;
  Words last_groups_;
  Words doubtful_;  // Conditions.
  Words dropped_;
  Words guessed_;
  std::vector<std::pair<std::string, std::string>> guesses_;  // Names and conditions.
  std::vector<std::pair<const Use*, std::string>> doubts_;
};

}  // namespace

Table function_table(const Reading& reading, const std::string& header, SuiteParts& parts) {
  return FunctionWriter(reading, parts).write(header);
}

const Use* lacking_handle(const Reading& reading, const Handles& handles) {
  const auto found = std::ranges::find_if(reading.uses, [&](const Use& use) {
    return use.role == Role::handle && use.null != Null::allowed && handles.of(use).makers.empty();
  });
  return found == reading.uses.end() ? nullptr : &*found;
}

}  // namespace robust::import
