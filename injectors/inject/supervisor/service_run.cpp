// One run of a service test: start the server, wait until it is ready, and try the client until it is served.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "injectors/inject/supervisor/stage.h"

namespace robust::inject {
namespace {

using std::chrono::milliseconds;

// Looks without connecting, which would be a client's work. Listening sockets come first in these tables,
// and reading on would make the kernel search all its connections.
bool is_listening(std::uint16_t port) {
  for (const char* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const Descriptor table(open(path, O_RDONLY | O_CLOEXEC));
    std::string text;
    std::array<char, 128> piece{};
    for (ssize_t got = 0; table && (got = read(table.get(), piece.data(), piece.size())) > 0;) {
      text.append(piece.data(), static_cast<size_t>(got));
      if (text.find(fmt::format(":{:04X} 00000000", port)) != std::string::npos) return true;
    }
  }
  return false;
}

// Lets the server finish what it is doing, so that its calls come in the same order each time.
bool settle(Stage& stage, const Patience& patience) {
  return stage.tree.run_until([&] { return !stage.tree.has_tested(); }, {patience.cpu, milliseconds(1)}) ==
         Waited::idle;
}

bool becomes_ready(Stage& stage, const Patience& patience) {
  const ServiceSetup& service = *stage.setup.service;
  milliseconds pause{1};
  for (milliseconds waited{0}; settle(stage, patience); waited += pause, pause *= 2) {
    const bool listens = service.port == 0 || is_listening(service.port);
    if (listens &&
        (!service.ready || (stage.run_aside(*service.ready, patience).succeeded && settle(stage, patience))))
      return true;
    if (waited >= patience.idle) break;
    stage.tree.run_until([&] { return !stage.tree.has_tested(); }, {patience.cpu, pause});
  }
  return false;
}

bool serves(Stage& stage, const Request& request, unsigned restarts, Reply& reply) {
  if (!becomes_ready(stage, request.patience)) return false;
  stage.saboteur.start_serving();
  const ServiceSetup& service = *stage.setup.service;
  for (unsigned attempt = 0; attempt <= service.retries && stage.tree.has_tested(); ++attempt) {
    reply.attempts.push_back(stage.run_aside(service.client, request.patience));
    reply.attempts.back().restarts = restarts;
    settle(stage, request.patience);
    if (was_served(reply.attempts.back(), request.answer)) return true;
  }
  return false;
}

}  // namespace

void run_service(Stage& stage, const Request& request, Reply& reply) {
  stage.rewind_streams();
  stage.saboteur.begin(request, reply, false);
  bool served = false;
  for (unsigned restarts = 0; !served && restarts <= stage.setup.service->restarts; ++restarts) {
    const auto first = stage.start_tested();
    served = serves(stage, request, restarts, reply);
    const ProgramRun ending = stage.ending_of(*first, Waited::idle);
    if (restarts == 0) reply.run.program = ending;
    // A daemon's first process is gone from the start.
    if (restarts == 0 && stage.tree.has_tested()) reply.run.program.end = ProgramEnd::sleeping;
    if (restarts > 0) reply.run.program.errors = ending.errors;
    stage.tree.end(true);
    stage.saboteur.finish();
    stage.errors.clear();
  }
  stage.workspace.changes(stage.saboteur.file_use());
  stage.workspace.restore(stage.saboteur.file_use());
}

}  // namespace robust::inject
