// Which of a function's contracts speaks for an application's call.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "injectors/wrappers/real_call.h"

namespace robust {

using Forms = std::vector<const Contract*>;

// Of the functions that can be wrapped. Where a macro and a function are one symbol, it is the function.
std::map<std::string, Forms> wrappable_forms(std::span<const Contract> contracts,
                                             const Interposer& interposer);

std::string nothing_to_wrap(std::span<const Contract> contracts, const Interposer& interposer);  // Says why.

// The one that describes any call of the function, if there is such.
const Contract* general_form(const Forms& forms);

// Whether the arguments show that a call is of this form, and not of another.
bool is_told_apart(const Contract& contract, const RealCall& call);

// `statements` with the parameters that they mention, where the contract applies to the call.
std::string where_it_applies(const RealCall& call, const std::string& statements);

}  // namespace robust
