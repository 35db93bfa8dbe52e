// robust-results/, where results go unless the user names a file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reports/description.h"

namespace robust {

// Creates an empty file under a name that no other run has.
std::filesystem::path new_results_file(const RunDescription& run);

// Each throws if there is none.
std::filesystem::path newest_results();
std::filesystem::path newest_unfinished_results(const RunDescription& run);  // Of the same plan and shard.

}  // namespace robust
