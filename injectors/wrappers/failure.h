// How a wrapper makes a function fail in the function's own way.
#pragma once

#include <optional>
#include <string>

#include "targets/contract.h"

namespace robust {

// Statements that end in `return`. `error` is a C expression: an errno value or, if the contract has
// `codes`, one of those. Nothing if the function cannot report an error, or if its contract does not show
// how.
std::optional<std::string> failure_text(const Contract& contract, const std::string& error);

bool reports_by_result(const Contract& contract);  // And not by errno alone.
bool result_is_the_error(const Contract& contract);

// A statement that returns this expression, if the function has a result. "0" suits any type.
std::string return_text(const Contract& contract, const std::string& result);

}  // namespace robust
