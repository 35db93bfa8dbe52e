// Packs all that a guest needs: its init, the job, and as much of the system as the job uses.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "sandbox/guest/job.h"

namespace robust::guest {

// A cpio archive. It takes what the policy shows, and the libraries of all that. `wanted` are further files
// and folders of the policy's system, if it has them; a relative one is sought where libraries are.
// `processor` is as in "x86_64-linux-gnu".
std::string make_initramfs(const std::filesystem::path& init, Job job,
                           std::span<const std::filesystem::path> wanted, const std::string& processor);

}  // namespace robust::guest
