// The phrases and the plain-text tables that all renderings share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/finding.h"
#include "reports/description.h"

namespace robust {

std::string with_commas(std::uint64_t number);                           // "1,234"
std::string counted(std::uint64_t number, std::string_view noun);        // "1 case", "1,234 cases"
std::string percent(double share);                                       // "12.3%"
std::string listed(const std::vector<std::string>& names, size_t most);  // "a, b and 3 more"
std::string shortened(std::string_view text, size_t width);              // Ends in "..." if it was longer.

std::string markup_text(std::string_view text);  // For XML and HTML, in an attribute too.

std::string when_phrase(std::string_view when);  // " when fd is closed", " in every case", or nothing
std::string headline(const Finding& finding);    // "fdopendir: silent when fd is path_only"
std::string_view target_noun(const RunDescription& run);  // "function" or "program"
std::string system_phrase(const System& system);          // "glibc 2.36, kernel 6.1.0, x86_64, sandbox: ..."

// Indented lines, with columns of numbers flush right. The cells may hold any text.
std::string text_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace robust
