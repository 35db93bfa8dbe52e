// Arguments of getaddrinfo and getnameinfo, and what their answers must hold.
#pragma once

#include <arpa/inet.h>
#include <netdb.h>
#include <stdbool.h>

#include "memory.h"

// It takes no memory, since a call may have none left.
static inline struct addrinfo* lookup_hints(int flags, int family, int kind) {
  static struct addrinfo hints;
  hints = (struct addrinfo){.ai_flags = flags, .ai_family = family, .ai_socktype = kind};
  return &hints;
}

// The address 127.0.0.`last`.
static inline const struct sockaddr* ipv4_endpoint(unsigned last, int port) {
  struct sockaddr_in* address = guarded(sizeof *address);
  *address = (struct sockaddr_in){
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(127U << 24 | last)}};
  return (const struct sockaddr*)address;
}

static inline const struct sockaddr* ipv6_endpoint(int port) {
  struct sockaddr_in6* address = guarded(sizeof *address);
  *address = (struct sockaddr_in6){
      .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = IN6ADDR_LOOPBACK_INIT};
  return (const struct sockaddr*)address;
}

// Both families keep the port in the same place.
static inline int port_of_endpoint(const struct sockaddr* address) {
  const unsigned char* port = (const unsigned char*)&((const struct sockaddr_in*)address)->sin_port;
  return port[0] << 8 | port[1];
}

static inline const void* host_of_endpoint(const struct sockaddr* address) {
  if (address->sa_family == AF_INET) return &((const struct sockaddr_in*)address)->sin_addr;
  return &((const struct sockaddr_in6*)address)->sin6_addr;
}

static inline bool answers_fit(const struct addrinfo* list, int family, int kind) {
  for (const struct addrinfo* at = list; at; at = at->ai_next) {
    size_t size = at->ai_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    if (at->ai_addr->sa_family != at->ai_family || at->ai_addrlen != size) return false;
    if ((family != AF_UNSPEC && at->ai_family != family) || (kind != 0 && at->ai_socktype != kind))
      return false;
  }
  return list != NULL;
}

static inline bool answers_have_port(const struct addrinfo* list, long port) {
  while (list && port_of_endpoint(list->ai_addr) == port) list = list->ai_next;
  return list == NULL;
}

// Whether each address is that of any interface, or else the loopback address.
static inline bool answers_are_local(const struct addrinfo* list, bool any) {
  for (; list; list = list->ai_next) {
    unsigned char ipv4[4] = {any ? 0 : 127, 0, 0, !any}, ipv6[16] = {[15] = !any};
    bool short_one = list->ai_family == AF_INET;
    if (memcmp(host_of_endpoint(list->ai_addr), short_one ? ipv4 : ipv6, short_one ? 4 : 16) != 0)
      return false;
  }
  return true;
}

static inline struct addrinfo* address_list(const char* node, int flags) {
  struct addrinfo* list = NULL;
  require(getaddrinfo(node, "80", lookup_hints(flags | AI_NUMERICHOST, AF_UNSPEC, 0), &list) == 0);
  return list;
}

static inline struct addrinfo* tail_of_address_list(struct addrinfo* list) {
  struct addrinfo* tail = list->ai_next;
  require(tail != NULL);
  list->ai_next = NULL;
  return tail;
}

static inline bool is_own_lookup_message(const char* message, int code) {
  return strcmp(message, gai_strerror(code)) == 0 &&
         strcmp(message, gai_strerror(code == EAI_NONAME ? EAI_MEMORY : EAI_NONAME)) != 0 &&
         strcmp(message, gai_strerror(12345)) != 0;
}
