#pragma once

#include <filesystem>

namespace robust {

// Where dictionaries, suites and the C sources that are compiled at run time lie, in the checkout's layout.
std::filesystem::path data_folder();

}  // namespace robust
