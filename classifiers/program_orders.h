// What an input may be telling a program to do. Obeying is no failure.
#pragma once

#include <string>

#include "classifiers/program_verdict.h"

namespace robust {

// `obeys` is the catalogue's expression, or empty. `settings` are the options and variables, one to a line.
Orders orders_in(const std::string& obeys, const std::string& input, const std::string& settings);

// Why the hang of a program that the catalogue does not know may be no defect, or nothing.
std::string excuse_for_hang(const std::string& least_input);

}  // namespace robust
