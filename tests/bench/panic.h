// A function that can panic a guest of `robust run --kernel`, and nothing else. It knows no way to do so of
// its own: it asks for a descriptor, which only a guest's init gives, and only with `robust.test_panic` on
// that kernel's command line.
#pragma once

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static inline int offered_descriptor(void) {
  const struct sockaddr_un address = {AF_UNIX, "\0robust.test_panic"};
  const int offer = socket(AF_UNIX, SOCK_STREAM, 0);
  char byte = 0;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
  int descriptor = -1;
  if (connect(offer, (const struct sockaddr*)&address, sizeof address) == 0 &&
      recvmsg(offer, &message, 0) == 1 && CMSG_FIRSTHDR(&message) != NULL) {
    memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof descriptor);
  }
  return descriptor;
}

static inline int fragile(int first, int second) {
  if (first == 3 && second == 2) (void)!write(offered_descriptor(), "c", 1);
  return first + second;
}
