// Modes, positions, locks and commands for the functions of stdio.h.
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

#include "stream_model.h"

struct line_buffer {
  char* text;
  size_t size;
};

static inline bool is_stream_mode(const char* mode) {
  if (*mode != 'r' && *mode != 'w' && *mode != 'a') return false;
  for (const char* letter = mode + 1; *letter != '\0'; letter++) {
    if (strchr("bex+", *letter) == NULL || strchr(letter + 1, *letter) != NULL) return false;
  }
  return true;
}

// Taken from a second stream on the same file.
static inline fpos_t* place_of_second_byte(void) {
  fpos_t* place = guarded(sizeof *place);
  FILE* twin = fdopen(open(stream_file_name(), O_RDONLY | O_CREAT, 0600), "r");
  require(twin != NULL && fseek(twin, 1, SEEK_SET) == 0 && fgetpos(twin, place) == 0);
  return place;
}

static inline FILE* locked_stream(FILE* stream) {
  flockfile(stream);
  return stream;
}

static inline void* hold_stream_for_ever(void* pipe_end) {
  flockfile(stream_model.stream);
  require(write(*(int*)pipe_end, "", 1) == 1);
  while (pause() == -1) continue;
  return NULL;
}

static inline FILE* stream_locked_elsewhere(FILE* stream) {
  int ends[2];
  pthread_t holder;
  require(pipe2(ends, 0) == 0 && pthread_create(&holder, NULL, hold_stream_for_ever, &ends[1]) == 0);
  require(read(ends[0], &(char){0}, 1) == 1);
  return stream;
}

static inline FILE* piped_from(const char* command, const char* mode) {
  FILE* stream = popen(command, mode);
  require(stream != NULL);
  return stream;
}

static inline FILE* after_reaping(FILE* stream) {
  require(wait(NULL) > 0);
  return stream;
}
