// A folder of files that shows one failure of a program on any machine, without `robust`.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>

#include "classifiers/program_verdict.h"
#include "injectors/fuzz/delivery.h"

namespace robust {

// One line that a person can type: "printf 'Z=}' > input; cflow input". Long input is only named.
std::string short_form(const Stage& stage, const Input& input);

// `data` is the data folder. A program that is still running after `hang_after` of CPU time loops.
std::map<std::string, std::string> reproducer_of(const Stage& stage, const Input& input,
                                                 const ProgramVerdict& verdict,
                                                 std::chrono::milliseconds hang_after,
                                                 const std::filesystem::path& data);

}  // namespace robust
