// The part of `robust inject` that runs inside the sandbox, above the command. It serves the harness's
// requests until that hangs up. It is a program of its own, as loading all that `robust` links would take
// longer than several runs.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <unistd.h>

#include "injectors/inject/supervisor/stage.h"

namespace robust::inject {
namespace {

std::string_view map_image() {
  const Descriptor file(image_descriptor);
  const auto size =
      static_cast<size_t>(checked(lseek(file.get(), 0, SEEK_END), "cannot read the folder's image"));
  if (size == 0) return {};
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw_errno("cannot map the folder's image");
  return {static_cast<const char*>(start), size};
}

[[noreturn]] void serve(const Setup& setup) {
  // Never destroyed, since its launcher's thread cannot be stopped.
  static Stage& stage = *new Stage(setup, map_image());
  for (Request request; receive_message(channel_descriptor, request);) {
    Reply reply;
    const auto began = std::chrono::steady_clock::now();
    setup.service ? run_service(stage, request, reply) : run_command(stage, request, reply);
    reply.took =
        std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - began);
    if (!send_message(channel_descriptor, reply)) break;
  }
  _exit(0);
}

}  // namespace
}  // namespace robust::inject

int main() {
  using namespace robust::inject;
  fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC);
  // With fixed addresses, a seed picks the same sites and flips the same bits every time.
  personality(ADDR_NO_RANDOMIZE);
  Setup setup;
  try {
    if (receive_message(channel_descriptor, setup)) serve(setup);
  } catch (const std::exception& error) {
    send_message(channel_descriptor, Reply{error.what()});
  }
  _exit(1);
}
