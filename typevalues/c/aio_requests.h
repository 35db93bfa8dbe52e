// Asynchronous requests in each state, and the wait for their outcome.
#pragma once

#include <aio.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>

#include "descriptors.h"
#include "signals.h"

static inline struct aiocb* aio_request(int fd, const void* bytes, size_t size, off_t offset, int operation) {
  struct aiocb* request = OBJECT(struct aiocb, .aio_fildes = fd, .aio_buf = (void*)bytes, .aio_nbytes = size,
                                 .aio_offset = offset, .aio_lio_opcode = operation);
  request->aio_sigevent.sigev_notify = SIGEV_NONE;
  return request;
}

static inline struct aiocb* with_event(struct aiocb* request, const struct sigevent* event) {
  request->aio_sigevent = *event;
  return request;
}

static inline struct aiocb* with_request_priority(struct aiocb* request, int priority) {
  request->aio_reqprio = priority;
  return request;
}

static inline struct aiocb* started_read(int fd) {
  struct aiocb* request = aio_request(fd, before_guard_page(16), 16, 0, LIO_READ);
  require(aio_read(request) >= 0);
  return request;
}

static inline struct aiocb* completed(struct aiocb* request) {
  while (aio_error(request) == EINPROGRESS) aio_suspend((const struct aiocb*[]){request}, 1, NULL);
  return request;
}

static inline struct aiocb* read_behind_another(void) {
  return started_read(started_read(pipe_end(0))->aio_fildes);
}

// An error may come from the call that queues a request or from the request itself, so both give -1 and errno
// here. Otherwise it gives what the request returned, or -2 if queuing it returned neither 0 nor -1.
static inline long outcome_of_request(int (*queue)(struct aiocb*), struct aiocb* request) {
  int queued = queue(request);
  if (queued != 0) return queued == -1 ? -1 : -2;
  int error = aio_error(completed(request));
  if (error != 0) errno = error;
  return aio_return(request);
}

static inline long outcome_of_sync(int (*queue)(int, struct aiocb*), int kind, struct aiocb* request) {
  int queued = queue(kind, request);
  if (queued != 0) return queued == -1 ? -1 : -2;
  int error = aio_error(completed(request));
  if (error != 0) errno = error;
  return aio_return(request);
}

static inline int final_error_of(struct aiocb* request) { return aio_error(completed(request)); }

static inline struct aiocb** request_list(struct aiocb* first, struct aiocb* second) {
  return ARRAY(struct aiocb*, first, NULL, second);
}

static inline struct aiocb* listed_request(int access_mode, int operation) {
  return aio_request(open_sample(access_mode), before_guard_page(16), 16, 4, operation);
}

// Whether each of the first `count` entries of such a list has moved its bytes.
static inline bool list_is_done(struct aiocb* const* list, int count) {
  for (int i = 0; i < count; i++) {
    if (list[i] == NULL || list[i]->aio_lio_opcode == LIO_NOP) continue;
    if (aio_return(completed(list[i])) != 16 ||
        !file_holds(list[i]->aio_fildes, 4, (void*)list[i]->aio_buf, 16))
      return false;
  }
  return true;
}
