#include "injectors/calls/term_source.h"

#include <fmt/core.h>

namespace robust {

TermSource term_source(const Contract& contract, CallText& text, std::uint32_t number) {
  static_assert(unweighed == 0x1p1023, "as RB_UNWEIGHED in case.h");
  const Terms terms(contract);
  TermSource source{.is_plain = contract.setup.empty()};
  std::string cases;
  for (size_t i = 0; const MeasuredTerm& term : terms.measured()) {
    source.built |= term.needs_built;
    source.is_plain &= term.is_plain;
    const std::string reading = term.right ? fmt::format("RB_GAP({}, {})", text(term.left), text(term.right))
                                           : fmt::format("({}) ? 1 : 0", text(term.left));
    cases += fmt::format("  case {}: {}return {};\n", i++,
                         term.if_undefined ? "" : "if (!rb_defined) break; ", reading);
  }
  std::string variables;
  std::string addresses;
  for (size_t i = 0; i < contract.parameters.size(); ++i) {
    const bool is_used = (source.built >> i & 1) != 0;
    addresses += is_used ? fmt::format("(void *)&{}, ", text.variable(i)) : "0, ";
    if (!is_used) continue;
    variables +=
        fmt::format("  {0} = *(__typeof__({1}) *)rb_values[{2}];\n",
                    c_declaration(contract.parameters[i].type->c, text.variable(i)), text.variable(i), i);
  }
  source.function =
      fmt::format("RB_TERMS(rb_terms_{}) {{\n{}  switch (rb_number) {{\n{}  }}\n  return RB_UNWEIGHED;\n}}\n",
                  number, variables, cases);
  source.weighing =
      fmt::format("rb_weigh(rb_terms_{}, rb, (void *[]){{{}0}}, rb_defined);\n", number, addresses);
  return source;
}

}  // namespace robust
