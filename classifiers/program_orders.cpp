#include "classifiers/program_orders.h"

#include "targets/utilities/catalogue.h"

namespace robust {

Orders orders_in(const std::string& obeys, const std::string& input, const std::string& settings) {
  // An option's large number asks for much work, and some devices have no end.
  const bool to_last = has_match("[0-9]{6}|[0-9][eEGTMxp]", settings) ||
                       has_match("/dev/(zero|full|u?random)", settings + input) ||
                       (!obeys.empty() && has_match(obeys, input));
  return {.to_signal = !obeys.empty() || input.find("kill") != std::string::npos, .to_last = to_last};
}

std::string excuse_for_hang(const std::string& least_input) {
  // The words for a loop in most languages.
  if (!has_match(R"(\<(while|until|for|goto|repeat)\>)", least_input)) return "";
  return "even the least such input has a word like \"while\", so it may be a program that loops";
}

}  // namespace robust
