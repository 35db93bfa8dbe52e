#include "sandbox/passing.h"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace robust {
namespace {

struct Envelope {
  char byte = 0;
  iovec content{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{
      .msg_iov = &content, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

}  // namespace

int send_descriptor(int socket, int descriptor) {
  Envelope envelope;
  cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  return static_cast<int>(sendmsg(socket, &envelope.message, MSG_NOSIGNAL));
}

Descriptor receive_descriptor(int socket) {
  Envelope envelope;
  int descriptor = -1;
  if (recvmsg(socket, &envelope.message, MSG_DONTWAIT) == 1 && envelope.message.msg_controllen > 0) {
    std::memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&envelope.message)), sizeof descriptor);
  }
  return Descriptor(descriptor);
}

}  // namespace robust
