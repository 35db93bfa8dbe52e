// Named semaphores, shared memory objects and message queues.
#pragma once

#include <fcntl.h>
#include <mqueue.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"
#include "text.h"

#define OBJECT_NAME "/robust-case"

// These objects outlive a case, so each value first removes what an earlier one may have left.
static inline const char* unused_object_name(const char* name) {
  sem_unlink(name);
  shm_unlink(name);
  syscall(SYS_mq_unlink, name + (*name == '/'));
  return name;
}

static inline const char* semaphore_name(mode_t mode) {
  sem_t* semaphore = sem_open(unused_object_name(OBJECT_NAME), O_CREAT, mode, 3);
  require(semaphore != SEM_FAILED && sem_close(semaphore) == 0);
  return text_of(OBJECT_NAME);
}

static inline sem_t* named_semaphore(unsigned value) {
  sem_unlink(OBJECT_NAME);
  sem_t* semaphore = sem_open(OBJECT_NAME, O_CREAT, 0600, value);
  require(semaphore != SEM_FAILED);
  sem_unlink(OBJECT_NAME);
  return semaphore;
}

static inline const char* shared_memory_name(mode_t mode) {
  int object = shm_open(unused_object_name(OBJECT_NAME), O_RDWR | O_CREAT, mode);
  require(write(object, SAMPLE_TEXT, SAMPLE_SIZE) == SAMPLE_SIZE && close(object) == 0);
  return text_of(OBJECT_NAME);
}

enum { QUEUE_LENGTH = 3, MESSAGE_SIZE = 16 };

// The system calls take a queue's name without its slash.
static inline int created_queue(int flags, mode_t mode) {
  struct mq_attr sizes = {.mq_maxmsg = QUEUE_LENGTH, .mq_msgsize = MESSAGE_SIZE};
  syscall(SYS_mq_unlink, &OBJECT_NAME[1]);
  int queue = (int)syscall(SYS_mq_open, &OBJECT_NAME[1], flags | O_CREAT, mode, &sizes);
  require(queue >= 0);
  return queue;
}

static inline const char* queue_name(mode_t mode) {
  return close(created_queue(O_RDWR, mode)), text_of(OBJECT_NAME);
}

// The first message is "low" with priority 1. Any others begin "high", "later", and have priority 5.
static inline int queue_holding(int messages, int flags) {
  static const char* const texts[QUEUE_LENGTH] = {"low", "high and full up", "later"};
  int writer = created_queue(O_WRONLY, 0600);
  for (int i = 0; i < messages; i++) {
    require(syscall(SYS_mq_timedsend, writer, texts[i], strlen(texts[i]), i == 0 ? 1 : 5, NULL) == 0);
  }
  int queue = (int)syscall(SYS_mq_open, &OBJECT_NAME[1], flags, 0, NULL);
  require(queue >= 0 && close(writer) == 0 && syscall(SYS_mq_unlink, &OBJECT_NAME[1]) == 0);
  return queue;
}

static inline int with_notification(int queue) {
  require(syscall(SYS_mq_notify, queue, &(struct sigevent){.sigev_notify = SIGEV_NONE}) == 0);
  return queue;
}

// All zeros for what is not a queue.
static inline const struct mq_attr* queue_status(int queue) {
  static struct mq_attr status;
  status = (struct mq_attr){0};
  syscall(SYS_mq_getsetattr, queue, NULL, &status);
  return &status;
}
