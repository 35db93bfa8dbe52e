#include "targets/import/support_code.h"

#include <fmt/format.h>

#include <algorithm>

#include "targets/import/lengths.h"
#include "typevalues/c_text.h"

namespace robust::import {
namespace {

using Kind = CType::Kind;

constexpr size_t max_texts = 5;
constexpr size_t max_attempts = 64;
constexpr const char* some_room = "calloc(4096, 16)";

// What the comment puts in quotes is often an argument that the function accepts.
void add_quoted(const std::string& comment, Words& texts) {
  constexpr std::string_view harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:.+-";
  for (size_t at = comment.find('"'); at != std::string::npos && texts.size() < max_texts;
       at = comment.find('"', at + 1)) {
    const size_t end = comment.find_first_not_of(harmless, at + 1);
    if (end == std::string::npos || comment[end] != '"' || end == at + 1 || end > at + 40) continue;
    if (const std::string text = comment.substr(at, end + 1 - at); !has(texts, text)) texts.push_back(text);
    at = end;
  }
}

Words constants_for(const ConstantSet& set, bool are_flags) {
  Words names;
  if (are_flags) names.emplace_back("0");
  for (const Constant& constant : set.constants) {
    names.insert(has(words_in(constant.name), "default") ? names.begin() : names.end(), constant.name);
  }
  names.resize(std::min<size_t>(names.size(), 4));
  return names;
}

// On one line if they fit.
std::string laid_out(const Words& items) {
  const std::string line = fmt::format("{}", fmt::join(items, ", "));
  return line.size() < 80 ? line : fmt::format("\n      {}", fmt::join(items, ",\n      "));
}

std::string likeliest_call(const Reading& reading, const std::vector<Words>& candidates) {
  Words arguments;
  arguments.reserve(candidates.size());
  for (const Words& some : candidates) arguments.push_back(some[0]);
  return fmt::format("{}({})", reading.name(), laid_out(arguments));
}

// Makes each argument that has several candidates depend on a variable `attempt`, so that counting it up to
// the result tries their combinations. Numbers vary fastest.
size_t vary(const Reading& reading, std::vector<Words>& candidates) {
  size_t attempts = 1;
  for (const bool pointers : {false, true}) {
    for (size_t i = 0; i < candidates.size(); ++i) {
      const CType& type = reading.uses[i].type();
      const size_t count = candidates[i].size();
      if (type.is(Kind::pointer) != pointers || count == 1 || attempts * count > max_attempts) continue;
      candidates[i] = {fmt::format("ONE_OF(attempt{}, {}, {})",
                                   attempts == 1 ? "" : fmt::format(" / {}", attempts),
                                   pointers ? type.spelling : "long", fmt::join(candidates[i], ", "))};
      attempts *= count;
    }
  }
  return attempts;
}

std::string declared_parameters(const CType& function, size_t count) {
  Words parameters;
  for (size_t i = 0; i < count; ++i)
    parameters.push_back(c_declaration(function.parameters[i].type.spelling, fmt::format("a{}", i + 1)));
  return fmt::format("{}", fmt::join(parameters, ", "));
}

std::string allocator_body(const CType& function, bool reallocates) {
  std::string size = "(size_t)1";
  std::string block;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    // Of an old size and a new one, the new one is last.
    if (function.parameters[i].type.is(Kind::integer))
      size = fmt::format("{} * a{}", reallocates ? "(size_t)1" : size, i + 1);
    if (function.parameters[i].type.points_to(Kind::nothing)) block = fmt::format("a{}", i + 1);
  }
  size.erase(8, 4);
  return reallocates && !block.empty() ? fmt::format(" return realloc({}, {}); ", block, size)
                                       : fmt::format(" return malloc({}); ", size);
}

std::string stub_body(const CType& function, int result) {
  std::string body = " ";
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const CType& type = function.parameters[i].type;
    if (type.points_to(Kind::integer) && !type.target->is_const)
      body += fmt::format("if (a{0}) *a{0} = 0; ", i + 1);
  }
  if (function.target->is(Kind::nothing)) return body;
  return body + (function.target->is(Kind::record)
                     ? fmt::format("return ({}){{0}}; ", function.target->spelling)
                     : fmt::format("return {}; ", result));
}

}  // namespace

Words SupportCode::texts_for(const Reading& reading, const Use& use) const {
  const Vocabulary& vocabulary = evidence_.vocabulary;
  const Sample* sample = vocabulary.sample_for(use.words);
  if (sample == nullptr && !vocabulary.says("parameters.label", use.words))
    sample = vocabulary.sample_for(reading.words);
  return sample != nullptr ? sample->texts : Words{"\"abc\""};
}

Words SupportCode::pointers_for(const Reading& reading, const Use& use) {
  const CType& target = *use.type().target;
  const bool is_text = target.is_const && use.type().points_to_bytes();
  if (use.role == Role::array && is_text && use.type().count <= 0)
    return {(target.plain == "char" ? "" : "(const void *)") + texts_for(reading, use)[0]};
  if (!use.doubt.empty() && use.null != Null::forbidden) return {"NULL"};
  if (use.role == Role::structure) return {filled(target), "NULL"};
  if (use.role == Role::array && target.points_to(Kind::character))
    return {fmt::format("ARRAY({}, \"abc\", \"abc\", \"abc\")", target.spelling)};
  if (use.role == Role::length_at) return {fmt::format("OBJECT({}, 3)", target.spelling)};
  return {use.role == Role::place ? fmt::format("calloc(64, sizeof({}))", target.spelling) : some_room};
}

std::string SupportCode::handle_for(const Reading& reading, const Use& use) {
  const Maker* maker = handles_.maker_for(reading, use);
  if (maker == nullptr ||
      (use.null != Null::forbidden && &use != reading.uses.data() && use.handle != reading.uses[0].handle))
    return "NULL";
  // There is more to borrow, or to look up by name, in a handle that has been used.
  const bool looks_up = handles_.created_by(reading)
                            ? std::ranges::count(reading.uses, Role::string, &Use::role) > 1
                            : reading.function->result().is(Kind::pointer);
  return looks_up && maker->user && maker->user.reading != &reading && !maker->supplier &&
                 &use == reading.uses.data()
             ? after(maker->user, fresh(*maker))
             : fresh(*maker);
}

// The likeliest to be accepted comes first.
Words SupportCode::arguments_for(const Reading& reading, const Use& use, const std::string& mode) {
  switch (use.role) {
    case Role::number: return {"1", "8", "0"};
    case Role::real: return {"1"};
    case Role::truth: return {"0"};
    case Role::index: return {"0", "1", "2"};
    case Role::amount: return {"16", "1", "1024"};
    case Role::fixed: return {use.usual};
    case Role::choice:
      return constants_for(*use.constants, evidence_.vocabulary.says("parameters.flags", use.words));
    case Role::length: {
      const auto at = static_cast<size_t>(&use - reading.uses.data());
      const Use& array = *std::ranges::find_if(
          reading.uses, [&](const Use& one) { return std::ranges::count(one.lengths, at) > 0; });
      const std::string given = pointers_for(reading, array)[0];
      if (given.ends_with('"') && array.lengths.size() == 1)
        return {fmt::format("sizeof {} - 1", given.substr(given.find('"')))};
      return {given == "NULL"                                                                     ? "0"
              : given == some_room && array.type().target->size <= 1 && array.lengths.size() == 1 ? "4096"
                                                                                                  : "1"};
    }
    case Role::descriptor: return {"open_sample(O_RDWR)"};
    case Role::mode: return {mode == "write" ? "\"w\"" : "\"r\""};
    case Role::path: {
      const Sample* sample = evidence_.vocabulary.sample_for(reading.words);
      return {fmt::format("file_with_text({})", sample != nullptr ? sample->texts[0] : "\"\""),
              "fresh_name()"};
    }
    case Role::format:
    case Role::string: {
      if (!use.type().points_to(Kind::character)) return {"L\"abc\""};
      Words texts = texts_for(reading, use);
      add_quoted(reading.function->comment, texts);
      for (std::string& text : texts)
        text.insert(0, use.type().target->plain == "char" ? "" : "(const void *)");
      if (use.null != Null::forbidden) texts.insert(texts.begin() + 1, "NULL");
      return texts;
    }
    case Role::stream: return {"fopen(sample_file(), \"r+\")"};
    case Role::callback: return {stub(*use.declared, 0)};
    case Role::structure_value: return {"*" + filled(use.type())};
    case Role::handle: return {handle_for(reading, use)};
    default: return pointers_for(reading, use);
  }
}

std::vector<Words> SupportCode::candidates(const Step& step, const std::string& own,
                                           const std::string& mode) {
  std::vector<Words> all;
  all.reserve(step.reading->uses.size());
  for (const Use& use : step.reading->uses)
    all.push_back(step.at == all.size() ? Words{(use.role == Role::place ? "&" : "") + own}
                                        : arguments_for(*step.reading, use, mode));
  return all;
}

std::string SupportCode::ordinary_call(const Reading& reading) {
  return likeliest_call(reading, candidates({&reading}, "", ""));
}

// A stream's structure may have a place for its input and one for its output, each with a length.
std::string SupportCode::buffers_of(const CType& record) const {
  std::string lines;
  const std::vector<Variable>& fields = evidence_.declarations.records.at(record.plain).fields;
  for (size_t i = 0; i + 1 < fields.size(); ++i) {
    const Words words = words_in(fields[i].name);
    const bool is_output = evidence_.vocabulary.says("parameters.output_side", words);
    if (!fields[i].type.points_to(Kind::character) || !fields[i + 1].type.is(Kind::integer) ||
        !is_like_a_size(fields[i + 1], evidence_.vocabulary) ||
        !(is_output || evidence_.vocabulary.says("parameters.input_side", words))) {
      continue;
    }
    lines +=
        fmt::format("  if (!made->{0}) made->{0} = (void *){2}, made->{1} = {3};\n", fields[i].name,
                    fields[i + 1].name, is_output ? "guarded(4096)" : "letters(255)", is_output ? 4096 : 255);
  }
  return lines;
}

std::string SupportCode::preparations_of(const CType& record) const {
  std::string lines;
  for (const Variable& field : evidence_.declarations.records.at(record.plain).fields) {
    if (const Function* preparer = evidence_.handle_types.preparer_of(field.type))
      lines += fmt::format("  made->{0} = {1}(calloc(1, sizeof *made->{0}));\n", field.name, preparer->name);
  }
  return lines;
}

std::string SupportCode::fresh(const Maker& maker) {
  const std::string name = "made_by_" + maker.name();
  if (!definitions_.try_emplace(name).second) return name + "()";
  const Step& step = maker.constructor;
  const Reading& reading = *step.reading;
  const std::string type =
      step.at ? reading.uses[*step.at].handle : evidence_.handle_types.handle_of(reading.function->result());
  const bool in_place = step.at && reading.uses[*step.at].role == Role::blank;
  // Where even its sign is a guess, a result of 0 or 1 passes either way.
  const bool is_checked =
      step.at && !reading.failure.when.empty() && !reading.function->result().is(Kind::pointer);
  std::vector<Words> arguments = candidates(step, "made", maker.mode);
  const size_t attempts = is_checked || !in_place ? vary(reading, arguments) : 1;
  std::string once;
  for (size_t i = 0; attempts > 1 && i < arguments.size(); ++i) {
    if (reading.uses[i].role != Role::handle) continue;
    once += fmt::format("  {} = {};\n", c_declaration(reading.uses[i].handle, fmt::format("a{}", i + 1)),
                        arguments[i][0]);
    arguments[i] = {fmt::format("a{}", i + 1)};
  }
  const std::string made = likeliest_call(reading, arguments);
  std::string body = fmt::format("  {} = {};\n", c_declaration(type, "made"),
                                 in_place  ? "guarded(sizeof *made)"
                                 : step.at ? "NULL"
                                           : fmt::format("({}){}", type, made));
  Words demands;
  if (!in_place) demands.emplace_back("made != NULL");
  if (is_checked) demands.push_back(fmt::format("!({})", reading.failure.when));
  if (in_place) body += preparations_of(*reading.uses[*step.at].type().target);
  if (step.at)
    body += fmt::format(
        "  {}{};\n", is_checked ? c_declaration(reading.function->result().spelling, "result = ") : "", made);
  if (in_place) body += buffers_of(*reading.uses[*step.at].type().target);
  if (attempts > 1) {
    std::string loop =
        once + fmt::format("  for (int attempt = 0;; attempt++) {{\n    require(attempt < {});\n", attempts);
    for (size_t at = 0; at < body.size(); at = body.find('\n', at) + 1)
      loop += "  " + body.substr(at, body.find('\n', at) + 1 - at);
    body = fmt::format("{}    if ({}) return made;\n  }}\n", loop, fmt::join(demands, " && "));
  } else {
    body += (demands.empty() ? "" : fmt::format("  require({});\n", fmt::join(demands, " && "))) +
            "  return made;\n";
  }
  definitions_[name] = fmt::format("static inline {}(void) {{\n{}}}\n", c_declaration(type, name), body);
  return name + "()";
}

std::string SupportCode::after(const Step& step, const std::string& handle) {
  const std::string name = "after_" + step.reading->name();
  const Use& use = step.reading->uses[*step.at];
  if (definitions_.try_emplace(name).second) {
    // A destructor that takes the handle's address may clear it.
    const bool by_reference = use.role == Role::place;
    const std::string text =
        fmt::format("static inline {}({}) {{\n{}  {};\n  return handle;\n}}\n",
                    c_declaration(use.handle, name), c_declaration(use.handle, "handle"),
                    by_reference ? fmt::format("  {} = handle;\n", c_declaration(use.handle, "copy")) : "",
                    likeliest_call(*step.reading, candidates(step, by_reference ? "copy" : "handle", "")));
    definitions_[name] = text;
  }
  return fmt::format("{}({})", name, handle);
}

std::string SupportCode::stub(const Variable& callback, int result) {
  const CType& function = *callback.type.target;
  Words words = words_in(callback.name);
  for (const std::string& word : words_in(callback.type)) words.push_back(word);
  const bool allocates = is_allocator(function);
  const bool reallocates = allocates && std::ranges::any_of(words, [](const std::string& word) {
                             return word.find("realloc") != std::string::npos;
                           });
  const std::string body = allocates ? allocator_body(function, reallocates) : stub_body(function, result);
  const auto [known, is_new] = stub_names_.try_emplace(function.plain + body);
  if (!is_new) return known->second;
  const Words& aliases = callback.type.aliases.empty() ? function.aliases : callback.type.aliases;
  std::string name = fmt::format("{}_stub{}",
                                 !aliases.empty()           ? aliases[0]
                                 : is_c_name(callback.name) ? callback.name
                                                            : "callback",
                                 result == 0  ? ""
                                 : result > 0 ? "_one"
                                              : "_minus_one");
  name.erase(0, name.find_first_not_of('_'));
  for (const std::string first = name; definitions_.contains(name);)
    name = fmt::format("{}_{}", first, stub_names_.size());
  const std::string parameters =
      function.parameters.empty()
          ? "void"
          : declared_parameters(function, function.parameters.size()) + (function.variadic ? ", ..." : "");
  definitions_[name] = fmt::format("static inline {}({}) {{{}}}",
                                   c_declaration(function.target->spelling, name), parameters, body);
  return known->second = name;
}

std::string SupportCode::field_value(const Variable& field, int depth) {
  const CType& type = field.type;
  if (type.is(Kind::enumeration)) {
    const ConstantSet* set = evidence_.constants.taken_by({}, field, {});
    return set != nullptr ? set->constants[0].name : "";
  }
  if (type.is_scalar()) return "1";
  if (type.is(Kind::record)) return depth < 2 ? initialiser(type, depth + 1) : "";
  if (type.points_to(Kind::function)) return stub(field, 0);
  if (type.points_to(Kind::character)) return "memcpy(calloc(4096, 1), \"abc\", 3)";
  const bool is_data = type.points_to(Kind::nothing) || (type.is(Kind::pointer) && type.target->is_scalar());
  return is_data ? some_room : "";
}

std::vector<std::pair<std::string, std::string>> SupportCode::fields_of(const CType& record, int depth) {
  std::vector<std::pair<std::string, std::string>> fields;
  const Record& declared = evidence_.declarations.records.at(record.plain);
  for (const Variable& field : declared.fields) {
    const std::string value = is_c_name(field.name) ? field_value(field, depth) : "";
    if (!value.empty()) fields.emplace_back(field.name, value);
    if (declared.is_union) break;
  }
  return fields;
}

std::string SupportCode::filled(const CType& record) {
  const std::string name = "filled_" + (record.aliases.empty() ? record.tag() : record.aliases.back());
  if (!definitions_.contains(name)) {
    const std::string text = fmt::format(
        "static inline {0} *{1}(void) {{\n  {0} one = {2};\n  return memcpy(room_for_several(sizeof one), "
        "&one, sizeof one);\n}}\n",
        record.spelling, name, initialiser(record, 0));
    definitions_[name] = text;
  }
  return name + "()";
}

std::string SupportCode::initialiser(const CType& record, int depth) {
  Words fields;
  for (const auto& [name, value] : fields_of(record, depth))
    fields.push_back(fmt::format(".{} = {}", name, value));
  return fields.empty() ? "{0}"
         : depth > 0    ? fmt::format("{{{}}}", fmt::join(fields, ", "))
                        : "{" + laid_out(fields) + "}";
}

std::string SupportCode::call_with(const Reading& reading, const std::string& more) {
  const CType& function = reading.function->type;
  Words names;
  Words own;
  for (const Use& use : reading.uses) {
    if (use.role == Role::argument_list) break;
    names.push_back(use.name);
    own.push_back(fmt::format("a{}", names.size()));
  }
  if (function.variadic) return fmt::format("{}({}, {})", reading.name(), fmt::join(names, ", "), more);
  const std::string name = "listing_for_" + reading.name();
  definitions_[name] = fmt::format(
      "static inline {}(__typeof__({}) *function, {}, ...) {{\n  va_list rest;\n  va_start(rest, {});\n  "
      "{}function({}, rest);\n}}\n",
      c_declaration(function.target->spelling, name), reading.name(),
      declared_parameters(function, own.size()), own.back(),
      function.target->is(Kind::nothing) ? "" : "return ", fmt::join(own, ", "));
  return fmt::format("{}({}, {}, {})", name, reading.name(), fmt::join(names, ", "), more);
}

}  // namespace robust::import
