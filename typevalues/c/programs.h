// Programs to execute, and the objects that posix_spawn takes.
#pragma once

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>

#include "descriptors.h"
#include "paths.h"
#include "signals.h"
#include "threads.h"

// A script exits with 40, plus its number of arguments, plus the variable BONUS.
#define COUNTING_SCRIPT "exit $((40 + $# + ${BONUS:-0}))\n"

enum { SCRIPT_STATUS = 40 };

static inline const char* program_file(const char* text, mode_t mode) {
  return joined("./", make_file_of(fresh_name(), text, strlen(text), mode));
}

static inline const char* counting_script(void) { return program_file("#!/bin/sh\n" COUNTING_SCRIPT, 0755); }

static inline const char* while_being_written(const char* path) {
  return opened(path, O_WRONLY | O_CLOEXEC), path;
}

// A name that is found only by a search, under this PATH. The folder "denied" has a file of the name too.
static inline const char* name_on_path(const char* path, const char* text) {
  make_folder("bin");
  make_folder("denied");
  make_file_of("bin/tool", text, strlen(text), 0755);
  make_file_of("denied/tool", text, strlen(text), 0644);
  require(setenv("PATH", path, 1) == 0);
  return text_of("tool");
}

static inline char** argument_list(size_t count, char* argument) {
  char** list = guarded((count + 1) * sizeof *list);
  for (size_t i = 0; i < count; i++) list[i] = argument;
  return list;
}

static inline posix_spawn_file_actions_t* no_file_actions(void) {
  return INITIALISED(posix_spawn_file_actions_t, posix_spawn_file_actions_init);
}

#define WITH_ACTION(actions, kind, ...)                        \
  ({                                                           \
    posix_spawn_file_actions_t* extended = (actions);          \
    posix_spawn_file_actions_add##kind(extended, __VA_ARGS__); \
    extended;                                                  \
  })

static inline posix_spawnattr_t* spawn_attributes_of(short flags, pid_t group, int policy, int priority) {
  posix_spawnattr_t* attributes = INITIALISED(posix_spawnattr_t, posix_spawnattr_init);
  posix_spawnattr_setflags(attributes, flags);
  posix_spawnattr_setpgroup(attributes, group);
  posix_spawnattr_setsigmask(attributes, signal_set(signal_bit(SIGUSR1)));
  posix_spawnattr_setsigdefault(attributes, signal_set(signal_bit(SIGUSR2)));
  posix_spawnattr_setschedpolicy(attributes, policy);
  posix_spawnattr_setschedparam(attributes, &(struct sched_param){.sched_priority = priority});
  return attributes;
}
