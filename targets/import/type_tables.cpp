#include "targets/import/type_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "targets/import/lengths.h"
#include "typevalues/c_text.h"

namespace robust::import {
namespace {

using Kind = CType::Kind;

constexpr size_t max_constants = 48;
constexpr size_t max_varied_fields = 12;

std::string generic(const char* name, const std::string& type) {
  return fmt::format("{}<{}>", name, whole(type));
}

std::string name_of(const CType& type, const std::string& otherwise) {
  return !type.aliases.empty()                                 ? type.aliases[0]
         : type.is(Kind::record) || type.is(Kind::enumeration) ? type.tag()
                                                               : otherwise;
}

void put_value(Table& table, const std::string& name, const std::string& make, const Words& facts = {}) {
  table.put("values." + name,
            facts.empty() ? toml_text(make)
                          : fmt::format("{{ make = {}, facts = {} }}", toml_text(make), toml_list(facts)));
}

std::string integer_type(const CType& type) {
  static const std::map<std::string, std::string> built_in{{"int", "int"},
                                                           {"unsigned int", "unsigned"},
                                                           {"long", "long"},
                                                           {"unsigned long", "unsigned_long"},
                                                           {"long long", "long_long"}};
  const auto found = built_in.find(type.plain);
  return found != built_in.end() ? found->second : generic("any_integer", type.spelling);
}

}  // namespace

std::string fact_of(const Words& kind) { return fmt::format("is_{}", fmt::join(kind, "_")); }

template <typename Write>
std::string TypeTables::table(const std::string& identity, const std::string& name, const Write& write) {
  const auto [known, is_new] = names_.try_emplace(identity);
  if (!is_new) return known->second;
  const std::string first = is_c_name(name) ? name : "unnamed";
  std::string own = first;
  for (int number = 2; !taken_.insert(own).second; ++number) own = fmt::format("{}_{}", first, number);
  write(tables_.try_emplace(own, "type." + own).first->second);
  return known->second = own;
}

std::string TypeTables::handle_type(const Handle& handle) {
  return table(handle.c, handle.name, [&](Table& type) {
    if (handle.makers.empty())
      type.comment("No function makes one. Add a value with the fact \"live\" to test with it.");
    type.text("c", handle.c);
    type.list("inherits", {"library_handle"});
    for (const Words& kind : handle.kinds) type.text("facts." + fact_of(kind), "");
    Words ordinary;
    for (const Maker& maker : handle.makers) {
      Words facts{"live"};
      if (!maker.kind.empty()) facts.push_back(fact_of(maker.kind));
      if (maker.is_borrowed) facts.emplace_back("borrowed");
      if (maker.is_doubtful) facts.emplace_back("doubtful");
      std::string make = code_.fresh(maker);
      const auto add = [&](const char* state) {
        put_value(type, maker.name() + state, make, facts);
        if (maker.is_doubtful == has(facts, "doubtful") &&
            (!maker.is_doubtful || handle.makers[0].is_doubtful))
          ordinary.push_back(maker.name() + state);
      };
      add("_fresh");
      if (maker.destructor) put_value(type, maker.name() + "_destroyed", code_.after(maker.destructor, make));
      if (maker.supplier) {
        make = code_.after(maker.supplier, make);
        facts.emplace_back("prepared");
        add("_prepared");
      }
      if (!maker.user) continue;
      make = code_.after(maker.user, make);
      facts.emplace_back("used");
      if (maker.use_is_doubtful && !maker.is_doubtful) facts.emplace_back("doubtful");
      add("_used");
    }
    put_value(type, "zeros", "guarded(4096)");
    type.list("ordinary", ordinary);
  });
}

std::string TypeTables::choice_type(const Use& use) {
  const std::vector<Constant>& constants = use.constants->constants;
  const bool are_flags = evidence_.vocabulary.says("parameters.flags", use.words);
  const std::string name =
      use.type().is(Kind::enumeration) ? name_of(use.type(), "") : constants[0].name + "_etc";
  return table(fmt::format("{} {} {}", constants[0].name, use.type().plain, are_flags), name,
               [&](Table& type) {
                 type.text("c", use.type().spelling);
                 type.list("inherits", {"other_constants"});
                 Words listed;
                 for (const Constant& constant : constants) {
                   if (listed.size() < max_constants && is_c_name(constant.name))
                     listed.push_back(constant.name);
                 }
                 for (const std::string& constant : listed) put_value(type, constant, constant);
                 if (are_flags) {
                   put_value(type, "no_flags", "0");
                   put_value(type, "all_flags", fmt::format("{}", fmt::join(listed, " | ")), {"unlisted"});
                   listed.insert(listed.begin(), "no_flags");
                 }
                 listed.resize(std::min<size_t>(listed.size(), 4));
                 type.list("ordinary", listed);
               });
}

std::string TypeTables::callback_type(const Use& use) {
  const CType& function = *use.type().target;
  const std::string stub = code_.stub(*use.declared, 0);
  return table(stub, name_of(use.type(), name_of(function, use.name + "_callback")), [&](Table& type) {
    type.text("c", use.type().spelling);
    type.list("inherits", {"library_callback"});
    put_value(type, "stub", stub);
    if (function.target->is_whole_number())
      put_value(type, "gives_one", code_.stub(*use.declared, 1), {"doubtful"});
    if (function.target->is_signed)
      put_value(type, "gives_minus_one", code_.stub(*use.declared, -1), {"doubtful"});
    type.list("ordinary", {"stub"});
  });
}

std::string TypeTables::structure_type(const Use& use) {
  const bool by_value = use.role == Role::structure_value;
  const CType& record = by_value ? use.type() : *use.type().target;
  const std::string c = by_value ? record.spelling : record.qualified() + " *";
  return table("fields of " + c,
               (record.is_const && !by_value ? "const_" : "") + name_of(record, "") +
                   (by_value ? "_value" : "_fields"),
               [&](Table& type) {
                 type.text("c", c);
                 if (by_value) {
                   type.text("facts.doubtful", "");
                 } else {
                   type.list("inherits", {"library_structure"});
                 }
                 const std::string reach = by_value ? "*" : "";
                 const std::string filled = code_.filled(record);
                 put_value(type, "filled", reach + filled);
                 put_value(type, "zeroed",
                           fmt::format("{}({} *)room_for_several(sizeof({}))", reach, record.spelling,
                                       record.spelling));
                 const std::vector<Variable>& fields = evidence_.declarations.records.at(record.plain).fields;
                 const auto valued = code_.fields_of(record);
                 for (const auto& one : std::span(valued).first(std::min(valued.size(), max_varied_fields))) {
                   const Variable& field = *std::ranges::find(fields, one.first, &Variable::name);
                   const auto with = [&](const char* state, const char* value) {
                     put_value(type, field.name + state,
                               fmt::format("{}WITH_FIELD({}, {}, {})", reach, filled, field.name, value),
                               {"doubtful"});
                   };
                   if (field.type.is_const) continue;
                   if (field.type.is(Kind::pointer)) with("_null", "NULL");
                   if (field.type.is(Kind::integer)) with("_large", "INT_MAX");
                   if (field.type.is(Kind::integer) && field.type.is_signed) with("_negative", "-1");
                 }
                 type.list("ordinary", {"filled"});
               });
}

std::string TypeTables::text_type(const Reading& reading, const Use& use, const std::string& general) {
  const Vocabulary& vocabulary = evidence_.vocabulary;
  const Sample* sample = vocabulary.sample_for(use.words);
  const bool reads_a_language = vocabulary.says("functions.runs", reading.words) ||
                                vocabulary.says("functions.supplies", reading.words) ||
                                handles_.created_by(reading);
  if (sample == nullptr && reads_a_language && !vocabulary.says("parameters.label", use.words))
    sample = vocabulary.sample_for(reading.words);
  if (sample == nullptr) return general;
  return table(
      sample->language + general, sample->language + (use.role == Role::array ? "_bytes" : "_text"),
      [&](Table& type) {
        type.list("inherits", {general});
        Words names;
        for (const std::string& text : sample->texts) {
          names.push_back(sample->language + (names.empty() ? "" : std::to_string(names.size() + 1)));
          // Blanks bring it to one of the lengths that are tried.
          put_value(type, names.back(),
                    use.role == Role::array ? fmt::format("padded_text({}, 255)", text)
                                            : fmt::format("text_of({})", text));
        }
        type.list("ordinary", names);
      });
}

std::string TypeTables::array_type(const Reading& reading, const Use& use) {
  const CType& element = *use.type().target;
  if (use.lengths.empty()) {
    return table("array " + use.type().spelling + std::to_string(use.type().count),
                 fmt::format("{}_{}", use.name, use.type().count), [&](Table& type) {
                   type.text("c", whole(element.qualified()) + " *");
                   type.list("inherits", {"pointer"});
                   const std::string size =
                       fmt::format("{} * sizeof({})", use.type().count, element.spelling);
                   put_value(type, "zeros", fmt::format("guarded({})", size));
                   if (element.is(Kind::character) && element.plain != "char")
                     put_value(type, "letters", fmt::format("letters({})", size));
                   type.list("ordinary", {"zeros"});
                 });
  }
  if (element.points_to(Kind::character)) return generic("strings_of", element.spelling);
  if (!use.type().points_to_bytes())
    return generic(element.is_scalar() ? "numbers_of" : "array_of", element.qualified());
  if (!element.is_const) return generic("room_for", element.spelling);
  return text_type(reading, use,
                   generic(points_to_text(use.type(), evidence_.vocabulary) ? "text_of_length" : "input_of",
                           element.spelling));
}

// Memory to free: from the library's allocator, if it has one.
std::string TypeTables::block_type(const Reading& reading, const Use& use) {
  const Reading* allocator = handles_.allocator_for(reading);
  const std::string make = allocator != nullptr ? code_.ordinary_call(*allocator) : "malloc(64)";
  return table("block " + use.type().plain + make,
               (allocator != nullptr ? allocator->name() : "malloc") + "_block", [&](Table& type) {
                 type.text("c", use.type().spelling);
                 type.list("inherits", {"pointer"});
                 put_value(type, "allocated", make);
                 type.list("ordinary", {"allocated"});
               });
}

std::string TypeTables::type_of(const Reading& reading, const Use& use) {
  const CType& type = use.type();
  const bool does_free =
      type.points_to(Kind::nothing) && evidence_.vocabulary.says("functions.frees", reading.words);
  switch (use.role) {
    case Role::number:
    case Role::index: return integer_type(type);
    case Role::truth: return "boolean";
    case Role::real: return generic("any_real", type.spelling);
    case Role::choice: return choice_type(use);
    case Role::fixed:
      return table("fixed " + type.plain + use.usual, "usual_" + use.name, [&](Table& fixed) {
        fixed.text("c", type.spelling);
        fixed.text("facts.unlisted", "");
        put_value(fixed, "usual", use.usual);
        if (type.is_scalar() || type.is(Kind::pointer)) put_value(fixed, "zero", "0", {"unlisted"});
        fixed.list("ordinary", {"usual"});
      });
    case Role::length:
    case Role::amount: return generic("length_in", type.spelling);
    case Role::length_at: return generic("length_at", type.target->spelling);
    case Role::descriptor: return "library_descriptor";
    case Role::string:
      if (is_wide_text(type)) return "wide_string";
      return text_type(reading, use,
                       type.target->plain == "char" ? "string" : generic("string_of", type.target->spelling));
    case Role::path: return "library_path";
    case Role::mode: return "library_mode";
    case Role::format: return "library_format";
    case Role::array: return does_free ? block_type(reading, use) : array_type(reading, use);
    case Role::memory:
      if (does_free) return block_type(reading, use);
      return generic(type.points_to(Kind::character) ? "plenty_of_text" : "plenty_of",
                     type.target->qualified());
    case Role::place:
    case Role::blank: return generic("place_for", type.target->spelling);
    case Role::cookie: return "cookie";
    case Role::stream: return "library_stream";
    case Role::callback: return callback_type(use);
    case Role::handle: return handle_type(handles_.of(use));
    case Role::structure:
    case Role::structure_value: return structure_type(use);
    case Role::argument_list: break;
  }
  return "";
}

std::string TypeTables::toml() const {
  std::string text;
  for (const auto& [name, table] : tables_) text += table.toml();
  return text;
}

}  // namespace robust::import
