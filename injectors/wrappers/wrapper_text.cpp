#include "injectors/wrappers/wrapper_text.h"

#include <fmt/format.h>

#include "injectors/quoting.h"

namespace robust {
namespace {

// The function's own arguments keep their numbers under every name.
std::vector<std::string> argument_names(const Entry& entry) {
  std::vector<std::string> names;
  for (size_t i = 0, own = 0; i < entry.prototype.parameters.size(); ++i) {
    const bool is_extra = i >= entry.extra_at && i < entry.extra_at + entry.extra_count;
    names.push_back(is_extra ? fmt::format("extra{}", i - entry.extra_at + 1) : fmt::format("arg{}", ++own));
  }
  return names;
}

std::string fixed_wrapper(const Entry& entry, const std::string& before, const std::string& after) {
  const Prototype& prototype = entry.prototype;
  const std::vector<std::string> names = argument_names(entry);
  std::vector<std::string> parameters;
  parameters.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i)
    parameters.push_back(c_declaration(prototype.parameters[i], names[i]));
  if (parameters.empty()) parameters = {"void"};
  const std::string name = "rb_wrap_" + prototype.symbol;
  const std::string call = fmt::format("RB_NEXT({})({})", name, fmt::join(names, ", "));
  const bool has_result = prototype.result != "void";
  std::string ending = fmt::format("  {}{};\n", has_result ? "return " : "", call);
  if (!after.empty()) {
    ending = fmt::format("  {}{};\n  int errno_after = errno;\n{}  errno = errno_after;\n{}",
                         has_result ? c_declaration(prototype.result, "result") + " = " : "", call, after,
                         has_result ? "  return result;\n" : "");
  }
  return fmt::format("RB_PUBLIC {}({}) {{\n{}{}}}\n", c_declaration(prototype.result, name),
                     fmt::join(parameters, ", "), before, ending);
}

std::string variadic_wrapper(const Entry& entry, const std::string& before) {
  const Prototype& prototype = entry.prototype;
  const std::vector<std::string> names = argument_names(entry);
  std::string taking;
  for (size_t i = 0; i < names.size(); ++i)
    taking += fmt::format("  {} = RB_TAKE({}, rest);\n", c_declaration(prototype.parameters[i], names[i]),
                          names[i]);
  std::string ending;
  if (prototype.result != "void") {
    ending = fmt::format(
        "  _Static_assert(sizeof({0}) <= 8, \"the result is too large\");\n  return ({0}){{0}};\n",
        prototype.result);
  }
  return fmt::format(
      "__attribute__((used)) static {0}(struct rb_frame *rb_frame) {{\n  va_list rest;\n"
      "  rb_start_arguments(rb_frame, &rest);\n{1}{2}  rb_frame->next = rb_next(rb_self);\n{3}}}\n"
      "RB_VARIADIC(rb_wrap_{4}, rb_body_{4});\n",
      c_declaration(prototype.result, "rb_body_" + prototype.symbol), taking, before, ending,
      prototype.symbol);
}

}  // namespace

std::string wrapper_text(const Entry& entry, const WrapperBody& body) {
  const std::string& symbol = entry.prototype.symbol;
  const bool names_version = entry.has_other_code && !entry.versions.empty();
  std::string text = fmt::format("RB_SYMBOL(rb_symbol_{0}, .name = \"{0}\"{1}{2});\n", symbol,
                                 names_version ? ", .version = " + c_literal(entry.versions[0]) : "",
                                 body.only_watches ? ", .only_watches = true" : "");
  const std::string before =
      fmt::format("  struct rb_symbol *const rb_self = &rb_symbol_{};\n{}", symbol, body.before);
  text +=
      entry.prototype.variadic ? variadic_wrapper(entry, before) : fixed_wrapper(entry, before, body.after);
  if (entry.versions.empty()) text += fmt::format("RB_EXPORT(rb_wrap_{0}, \"{0}\");\n", symbol);
  for (size_t i = 0; i < entry.versions.size(); ++i) {
    text += fmt::format("RB_EXPORT_VERSION(rb_wrap_{}, {});\n", symbol,
                        c_literal(symbol + (i == 0 ? "@@" : "@") + entry.versions[i]));
  }
  return text + "\n";
}

// With no `local: *`, a symbol that has no version in the library has none here.
std::string version_script(const std::set<std::string>& versions) {
  std::string script = "ROBUST_WRAPPER { local: rb_*; __start_rb_*; __stop_rb_*; };\n";
  for (const std::string& version : versions) script += version + " {};\n";
  return script;
}

}  // namespace robust
