// The loopback interface, which every system has, as the kernel names and numbers it.
#pragma once

#include <net/if.h>

#include "../../../typevalues/c/descriptors.h"

// The index of the interface, or 0.
static inline unsigned index_of_interface(const char* name) {
  struct ifreq request = {0};
  if (strlen(name) >= sizeof request.ifr_name) return 0;
  memcpy(request.ifr_name, name, strlen(name));
  int fd = new_socket(AF_UNIX, SOCK_DGRAM);
  bool found = ioctl(fd, SIOCGIFINDEX, &request) == 0;
  close(fd);
  return found ? (unsigned)request.ifr_ifindex : 0;
}

static inline bool lists_interfaces(const struct if_nameindex* list) {
  bool has_loopback = false;
  for (; list->if_index != 0; list++) {
    if (index_of_interface(list->if_name) != list->if_index) return false;
    has_loopback |= strcmp(list->if_name, "lo") == 0;
  }
  return has_loopback && list->if_name == NULL;
}
