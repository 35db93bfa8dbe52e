#include "injectors/inject/worker.h"

namespace robust::inject {
namespace {

// The Landlock sandbox has its folders below one of the host's.
Setup with_host_paths(Setup setup, const Sandbox& sandbox) {
  setup.root = sandbox.fence_folder();
  setup.folder.insert(0, setup.root);
  const auto translate = [&](Invocation& invocation) {
    invocation.path = sandbox.with_host_paths(invocation.path);
    for (std::string& word : invocation.arguments) word = sandbox.with_host_paths(word);
    for (std::string& variable : invocation.environment) variable = sandbox.with_host_paths(variable);
  };
  translate(setup.command);
  if (setup.check) translate(*setup.check);
  return setup;
}

}  // namespace

Worker::Worker(const Rig& rig)
    : rig_(rig),
      connection_(rig.policy(), {{supervisor_path}, {}, "/", {{image_descriptor, rig.image().descriptor()}}},
                  channel_descriptor) {}

void Worker::start() {
  connection_.start();
  started_ = true;
  forks_soundly.reset();
  send_message(connection_.descriptor(), with_host_paths(rig_.setup(), connection_.sandbox()));
}

Reply Worker::run(const Request& request) {
  if (!started_) start();
  // A supervisor that has failed has left its reason, whether or not it takes the request.
  send_message(connection_.descriptor(), request);
  Reply reply;
  const bool replied = receive_message(connection_.descriptor(), reply);
  reply.error = connection_.with_inside_paths(std::move(reply.error));
  reply.run.program.errors = connection_.with_inside_paths(std::move(reply.run.program.errors));
  if (replied && reply.error.empty()) return reply;

  started_ = false;
  // Gigabytes take a while to free.
  const auto ending = connection_.finish_within(std::chrono::seconds(5)).ending;
  const bool grew = ending && std::holds_alternative<OutOfMemory>(*ending);
  if (!replied) reply = {grew ? "it needs more memory than --memory allows" : "the supervisor died"};
  reply.reached = true;
  reply.run.program.end = grew ? ProgramEnd::out_of_memory : ProgramEnd::lost;
  return reply;
}

}  // namespace robust::inject
