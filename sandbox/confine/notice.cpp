#include "sandbox/confine/notice.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "sandbox/descriptor.h"

namespace robust::confine {
namespace {

int notice_socket = -1;  // Set only in the cloned process.

}  // namespace

void send_notices_to(int socket) { notice_socket = socket; }

void notify(const Notice& notice) { send(notice_socket, &notice, sizeof notice, MSG_NOSIGNAL); }

void fail(std::string_view step, std::string_view subject) {
  Notice notice{Notice::Kind::failed, errno};
  size_t size = 0;
  for (const std::string_view part : {step, std::string_view(subject.empty() ? "" : " "), subject}) {
    size += part.copy(notice.step.data() + size, notice.step.size() - 1 - size);
  }
  notify(notice);
  _exit(127);
}

int write_setting(const char* path, std::string_view text) {
  const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  return file && write(file.get(), text.data(), text.size()) >= 0 ? 0 : -1;
}

}  // namespace robust::confine
