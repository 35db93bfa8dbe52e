#include "injectors/inject/supervisor/stacks.h"

#include <algorithm>

#include "classifiers/program_site.h"
#include "injectors/inject/protocol.h"
#include "sandbox/symbols.h"

namespace robust::inject {
namespace {

bool is_in_wrapper(const CodePlace& place) {
  return place.module.parent_path().native().ends_with(wrapper_folder);
}

ProgramStack without_wrappers(std::span<const CodePlace> places) {
  ProgramStack stack;
  for (const CodePlace& place : places) {
    if (!is_in_wrapper(place))
      stack.push_back({place.module.filename(), place.offset, place.routine, place.function, place.source});
  }
  return stack;
}

}  // namespace

ProgramStack program_stack(pid_t thread) { return without_wrappers(stack_of(thread, is_runtime_module)); }

ProgramStack stack_at_fault(pid_t thread) {
  const std::vector<CodePlace> places = stack_of(thread, is_runtime_module);
  const auto wrapper = std::ranges::find_if(places, is_in_wrapper);
  return without_wrappers({wrapper == places.end() ? places.begin() : wrapper, places.end()});
}

}  // namespace robust::inject
