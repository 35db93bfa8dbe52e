// The files that a run finds: its input, and a clean folder. The current folder is the run's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "protocol.h"

// The folders that a run can write to, /tmp first. What is in them now stays.
void adopt_folders(char** paths);
void add_fixture(const char* record, size_t size);

// With no names, the input goes to descriptor 0.
void name_input_files(char* const* names, size_t count);
void place_input(const char* bytes, size_t size, size_t first_size);  // Cleans up first, if need be.

bool folders_are_clean(void);
bool is_input(const struct stat* file);
bool input_was_read(void);

// Under Landlock, the sandbox's paths lie below a folder of the host's. These two convert to and from that.
const char* real_path(const char* path);
const char* sandbox_path(const char* path);
