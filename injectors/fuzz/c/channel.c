#include "channel.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tasks.h"

static char* outgoing;
static size_t outgoing_size = sizeof(uint64_t);
static size_t outgoing_room;

static void receive(void* into, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = read(SUPERVISOR_SOCKET, (char*)into + done, size - done);
    if (got == 0 || (got < 0 && errno != EINTR)) _exit(0);
    if (got > 0) done += (size_t)got;
  }
}

const char* receive_message(size_t* size) {
  static char* incoming;
  uint64_t announced = 0;
  receive(&announced, sizeof announced);
  incoming = resized(incoming, announced);
  receive(incoming, announced);
  *size = announced;
  return incoming;
}

static void put(const void* bytes, size_t size) {
  if (outgoing_size + size > outgoing_room) {
    outgoing_room = 2 * (outgoing_size + size);
    outgoing = resized(outgoing, outgoing_room);
  }
  if (size > 0) memcpy(outgoing + outgoing_size, bytes, size);
  outgoing_size += size;
}

void put_record(uint32_t kind, const void* head, size_t head_size, const void* rest, size_t rest_size) {
  const struct record record = {kind, (uint32_t)(head_size + rest_size)};
  put(&record, sizeof record);
  put(head, head_size);
  put(rest, rest_size);
  put(&(uint64_t){0}, -record.size % 8);
}

void send_message(void) {
  put(NULL, 0);
  const uint64_t size = outgoing_size - sizeof size;
  memcpy(outgoing, &size, sizeof size);
  for (size_t done = 0; done < outgoing_size;) {
    const ssize_t sent = write(SUPERVISOR_SOCKET, outgoing + done, outgoing_size - done);
    if (sent < 0 && errno != EINTR) _exit(0);
    if (sent > 0) done += (size_t)sent;
  }
  outgoing_size = sizeof size;
}

void await_byte(void) {
  char byte = 0;
  receive(&byte, 1);
}
