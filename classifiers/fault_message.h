// What a program said on stderr about a fault.
#pragma once

#include <string>
#include <string_view>

namespace robust {

// The lines of `errors` that are not among the `usual` ones. Numbers do not count, as they may be times.
std::string unusual_lines(std::string_view errors, std::string_view usual);

bool names_error(std::string_view message, int error);

// The text of some other error that `message` gives as its reason, or nothing.
std::string other_error_in(std::string_view message, int error);

// The first line, in quotes, cut to a length that suits a report.
std::string quoted_line(std::string_view message);

}  // namespace robust
