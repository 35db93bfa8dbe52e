// Who the sandbox's processes are. There are two user namespaces: the first process is root of the outer one,
// which owns the mounts and the network, and the program is an ordinary user of the inner one.
#pragma once

#include <sys/types.h>

#include <span>

#include "sandbox/confine/layout.h"

namespace robust::confine {

// Whether `robust` runs as root, and so gives each sandbox another user of the host.
bool lends_host_user();

// That user. One of its own gives each sandbox its own quotas, and owns nothing on the host.
uid_t lent_id(pid_t first_process);

// As root: whether a mount can show the files at `path` as that user's. Not every file system allows it.
bool can_lend_files(const std::string& path);

// Before the clone, as root: takes copies of the mounts that the user named, for give_identity to adjust.
void open_named_trees(std::span<Entry> layout);

// After the clone: maps the ids of the outer namespace, and lets them read what the user named.
void give_identity(pid_t first_process, std::span<Entry> layout);

// Inside, in the first process.
void assume_identity(bool is_lent, uid_t id);

// Inside, in the program's process.
void become_ordinary_user();
void drop_capabilities();

}  // namespace robust::confine
