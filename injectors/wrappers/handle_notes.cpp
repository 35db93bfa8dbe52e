#include "injectors/wrappers/handle_notes.h"

#include <fmt/core.h>

#include <algorithm>

namespace robust {

bool asks_of_handles(const WrapperLibrary& library) {
  return std::ranges::any_of(library.bodies, [](const auto& entry) {
    return entry.second.before.find("DESTROYED(") != std::string::npos;
  });
}

bool destroys_handle(const Contract& contract) {
  return contract.lifetime.destroys && !contract.lifetime.destroys_guessed;
}

WrapperBody handle_notes(const Contract& contract, std::span<const Contract* const> forms,
                         const Interposer& interposer, bool needs_proof) {
  const Lifetime& lifetime = contract.lifetime;
  if (!lifetime.creates && !destroys_handle(contract)) return {};
  RealCall call(contract, forms, interposer);
  if (call.applies() != "true" || interposer.prototype(contract.function).variadic) return {};
  std::string before;
  std::string after;
  if (destroys_handle(contract)) {
    const Parameter& parameter = contract.parameters[*lifetime.destroys];
    const std::string begin =
        call.passing(parameter_term(parameter.name, *lifetime.destroys, *parameter.type),
                     "destruction = rb_begin_destruction");
    before = fmt::format("  struct rb_destruction destruction = {{0}};\n  {{\n{}    {}\n  }}\n",
                         call.bindings(begin), begin);
    const Reporting& reports = contract.reports;
    const std::string succeeded = reports.way == Reporting::Way::never ? "true"
                                  : reports.way == Reporting::Way::minus_one
                                      ? "result != (__typeof__(result))-1"
                                      : call.certainly(reports.failed, false);
    after = fmt::format("    rb_end_destruction(destruction, {}, {});\n", succeeded, needs_proof);
  }
  // To take a handle for live never refuses a call, so here a guess or a failed call does no harm.
  if (lifetime.creates) after += fmt::format("    {}\n", call.passing(lifetime.creates, "rb_note_created"));
  return {before, fmt::format("  {{\n{}{}  }}\n", call.bindings(after), after)};
}

}  // namespace robust
