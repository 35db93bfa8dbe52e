// A second thread that makes calls on request, for the machines of locks.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

#include "../../../typevalues/c/threads.h"

static inline const struct timespec* long_ago(void) {
  static const struct timespec deadline = {.tv_sec = 1};
  return &deadline;
}

struct partner_thread {
  int (*function)(void*, const struct timespec*);  // Null tells it to end.
  void* object;
  int asked, answered, result;
  bool is_running;
  pthread_t thread;
} partner_thread;

static inline void* serve_as_partner(void* unused) {
  struct partner_thread* own = &partner_thread;
  while (await_count(&own->asked, own->answered + 1) && own->function != NULL) {
    own->result = own->function(own->object, long_ago());
    count_up(&own->answered);
  }
  return unused;
}

static inline void ask_partner(void* function, void* object) {
  struct partner_thread* own = &partner_thread;
  own->function = function;
  own->object = object;
  count_up(&own->asked);
  if (!own->is_running) require(pthread_create(&own->thread, NULL, serve_as_partner, NULL) == 0);
  own->is_running = true;
}

// For a call that is going to wait.
static inline void partner_begins(void* function, void* object) { ask_partner(function, object), linger(); }

static inline int partner_result(void) {
  return await_count(&partner_thread.answered, partner_thread.asked), partner_thread.result;
}

// The next request starts another.
static inline void partner_ends(void) {
  ask_partner(NULL, NULL);
  require(pthread_join(partner_thread.thread, NULL) == 0);
  partner_thread = (struct partner_thread){0};
}

// Thread 1 is the caller, and 2 its partner. A function that takes a deadline gets one that has passed.
static inline int in_thread(int thread, void* function, void* object) {
  if (thread == 1) return ((int (*)(void*, const struct timespec*))function)(object, long_ago());
  return ask_partner(function, object), partner_result();
}

static inline pthread_mutexattr_t* attributes_for(int type, bool robust) {
  static pthread_mutexattr_t attributes;
  require(pthread_mutexattr_init(&attributes) == 0 && pthread_mutexattr_settype(&attributes, type) == 0);
  if (robust) require(pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST) == 0);
  return &attributes;
}
