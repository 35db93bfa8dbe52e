// What the contracts of named semaphores, shared memory and message queues observe.
#pragma once

#include "../../../typevalues/c/named_objects.h"
#include "../../../typevalues/c/signals.h"

static inline bool semaphore_exists(const char* name) {
  return sem_open(name, 0) != SEM_FAILED || errno != ENOENT;
}

static inline bool reopens_as(const char* name, sem_t* semaphore) { return sem_open(name, 0) == semaphore; }

static inline bool shared_memory_exists(const char* name) {
  return shm_open(name, O_RDONLY, 0) >= 0 || errno != ENOENT;
}

static inline bool queue_exists(const char* name) {
  return syscall(SYS_mq_open, name + 1, O_RDONLY, 0, NULL) >= 0 || errno != ENOENT;
}

static inline bool describes_queue(const struct mq_attr* status, bool nonblocking, long messages) {
  return ((status->mq_flags & O_NONBLOCK) != 0) == nonblocking && status->mq_maxmsg == QUEUE_LENGTH &&
         status->mq_msgsize == MESSAGE_SIZE && status->mq_curmsgs == messages;
}

// Takes messages until it finds this one.
static inline bool queue_delivers(int queue, const void* message, long size, unsigned priority) {
  char found[MESSAGE_SIZE];
  unsigned found_priority;
  for (long length; (length = syscall(SYS_mq_timedreceive, queue, found, sizeof found, &found_priority,
                                      &(struct timespec){0})) >= 0;) {
    if (length == size && found_priority == priority && memcmp(found, message, size) == 0) return true;
  }
  return false;
}

static inline bool message_notifies(int queue) {
  return syscall(SYS_mq_timedsend, queue, "x", 1, 0, NULL) == 0 && notification_arrives();
}

static inline bool is_registered_with(int queue) {
  return syscall(SYS_mq_notify, queue, &(struct sigevent){.sigev_notify = SIGEV_NONE}) != 0;
}
