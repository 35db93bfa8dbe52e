// Sockets in each state, their addresses and their messages. Every peer is one that the case itself made.
#pragma once

#include <netinet/in.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "descriptors.h"
#include "paths.h"
#include "vectors.h"

static inline int with_socket_option(int fd, int name, const void* value, socklen_t size) {
  require(setsockopt(fd, SOL_SOCKET, name, value, size) == 0);
  return fd;
}

// Closing it resets its connection, so that no port is left waiting for later cases to trip over.
static inline int internet_socket(int type) {
  return with_socket_option(new_socket(AF_INET, type), SO_LINGER, &(struct linger){1, 0},
                            sizeof(struct linger));
}

// Every address has the room of the largest.
static inline struct sockaddr* address_of_family(int family) {
  return (struct sockaddr*)OBJECT(struct sockaddr_storage, .ss_family = (sa_family_t)family);
}

static inline struct sockaddr* internet_address(unsigned char first, unsigned char last, unsigned char port) {
  struct sockaddr_in* address = (struct sockaddr_in*)address_of_family(AF_INET);
  memcpy(&address->sin_addr, (unsigned char[]){first, 0, 0, last}, 4);
  memcpy(&address->sin_port, (unsigned char[]){0, port}, 2);
  return (struct sockaddr*)address;
}

static inline struct sockaddr* local_address(const char* path) {
  struct sockaddr_un* address = (struct sockaddr_un*)address_of_family(AF_UNIX);
  memcpy(address->sun_path, path, strlen(path));
  return (struct sockaddr*)address;
}

static inline const char* path_in_address(const struct sockaddr* address) {
  return ((const struct sockaddr_un*)address)->sun_path;
}

static inline int bound_socket(int family, int type) {
  int fd = family == AF_UNIX ? new_socket(AF_UNIX, type) : internet_socket(type);
  struct sockaddr* address = family == AF_UNIX ? local_address(fresh_name()) : internet_address(127, 1, 0);
  require(bind(fd, address, sizeof(struct sockaddr_in)) == 0);
  return fd;
}

static inline int listening_socket(int family) {
  int fd = bound_socket(family, SOCK_STREAM);
  require(listen(fd, 4) == 0);
  return fd;
}

// The address that a socket has, or that its peer has.
struct socket_name {
  struct sockaddr_storage address;
  socklen_t length;
};

static inline struct socket_name* name_of_socket(int fd, bool of_peer) {
  struct socket_name* name = OBJECT(struct socket_name, .length = sizeof(struct sockaddr_storage));
  struct sockaddr* address = (struct sockaddr*)&name->address;
  if ((of_peer ? getpeername(fd, address, &name->length) : getsockname(fd, address, &name->length)) != 0)
    name->length = 0;
  return name;
}

// The socket that the last address was taken from.
int addressed_socket;

static inline struct sockaddr* address_of_socket(int fd) {
  addressed_socket = fd;
  return copy_of(name_of_socket(fd, false), sizeof(struct sockaddr_storage));
}

static inline bool is_bound(int fd) {
  struct socket_name* name = name_of_socket(fd, false);
  if (name->address.ss_family == AF_INET) return ((struct sockaddr_in*)&name->address)->sin_port != 0;
  return name->length > sizeof(sa_family_t);
}

static inline int connected_to(int fd, int other) {
  struct socket_name* name = name_of_socket(other, false);
  require(connect(fd, (struct sockaddr*)&name->address, name->length) == 0);
  return fd;
}

// A listener whose other end is a client that waits to be accepted.
static inline int with_client(int listener) {
  int client = connected_to(bound_socket(socket_option(listener, SO_DOMAIN), SOCK_STREAM), listener);
  return once_ready(paired(listener, client), POLLIN);
}

static inline int internet_connection(void) {
  int listener = with_client(listening_socket(AF_INET));
  return paired(accept4(listener, NULL, NULL, 0), other_end(listener));
}

static inline int datagram_connection(int family) {
  int fd = bound_socket(family, SOCK_DGRAM), other = bound_socket(family, SOCK_DGRAM);
  return paired(connected_to(fd, other), connected_to(other, fd));
}

static inline int shut_down(int fd, int how) {
  require(shutdown(fd, how) == 0);
  return fd;
}

static inline int with_urgent_byte(int fd) {
  require(sendto(other_end(fd), "!", 1, MSG_OOB, NULL, 0) == 1);
  return once_ready(fd, POLLPRI);
}

static inline struct msghdr* message_of(struct iovec* parts, size_t count) {
  struct msghdr* message = guarded(sizeof *message);
  message->msg_iov = parts;
  message->msg_iovlen = (int)count;
  return message;
}

static inline struct msghdr* with_name_room(struct msghdr* message, socklen_t room) {
  message->msg_name = unwritten(room);
  message->msg_namelen = room;
  return message;
}

static inline struct msghdr* with_control_room(struct msghdr* message, socklen_t room) {
  message->msg_control = guarded(room);
  message->msg_controllen = room;
  return message;
}

// The message also passes `fd`, so many times.
static inline struct msghdr* with_rights(struct msghdr* message, int fd, int count) {
  size_t size = (size_t)count * sizeof fd;
  struct cmsghdr* header = with_control_room(message, CMSG_SPACE(size))->msg_control;
  *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  for (int i = 0; i < count; i++) memcpy(CMSG_DATA(header) + i * sizeof fd, &fd, sizeof fd);
  return message;
}

static inline int rights_in(const struct msghdr* message) {
  const struct cmsghdr* header = message->msg_control;
  if (message->msg_controllen < sizeof *header || header->cmsg_type != SCM_RIGHTS) return 0;
  return (int)((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
}

static inline int first_right_in(const struct msghdr* message) {
  return *(const int*)CMSG_DATA((struct cmsghdr*)message->msg_control);
}

static inline int with_rights_waiting(int fd, int count) {
  struct msghdr* message = message_of(OBJECT(struct iovec, SAMPLE_TEXT, SAMPLE_SIZE), 1);
  require(syscall(SYS_sendmsg, other_end(fd), with_rights(message, 0, count), 0) == SAMPLE_SIZE);
  return fd;
}

// How many descriptors come with the next message. The message stays.
static inline int rights_waiting(int fd) {
  struct msghdr* message = with_control_room(message_of(VECTOR(1), 1), CMSG_SPACE(256 * sizeof(int)));
  return syscall(SYS_recvmsg, fd, message, MSG_PEEK | MSG_DONTWAIT) < 0 ? -1 : rights_in(message);
}

// Like `delivers`, for a peer that may get them a little later.
static inline bool arrives(int fd, const void* bytes, size_t size) {
  poll(&(struct pollfd){fd, POLLIN, 0}, 1, size > 0 ? 500 : 0);
  return delivers(fd, bytes, size);
}

static inline bool is_option_of(int fd, int name, const void* value, size_t size) {
  char actual[32];
  return getsockopt(fd, SOL_SOCKET, name, actual, &(socklen_t){sizeof actual}) == 0 &&
         memcmp(actual, value, size) == 0;
}
