#include "injectors/inject/worker.h"

namespace robust::inject {

void Worker::start() {
  const std::scoped_lock lock(mutex_);
  if (stopped_) throw std::runtime_error("the job was stopped");
  auto [ours, theirs] = make_socket_pair();
  sandbox_.emplace(rig_.policy(), Command{{supervisor_path},
                                          {},
                                          "/",
                                          {{channel_descriptor, theirs.get()},
                                           {image_descriptor, rig_.image().descriptor()}}});
  channel_ = std::move(ours);
  forks_soundly.reset();
}

Reply Worker::run(const Request& request) {
  if (!sandbox_) {
    start();
    send_message(channel_.get(), rig_.setup());
  }
  // A supervisor that has failed has left its reason, whether or not it takes the request.
  send_message(channel_.get(), request);
  Reply reply;
  const bool replied = receive_message(channel_.get(), reply);
  if (replied && reply.error.empty()) return reply;

  const auto ending = replied ? std::nullopt : sandbox_->wait(std::chrono::seconds(5));
  const bool grew = ending && std::holds_alternative<OutOfMemory>(*ending);
  if (!replied) reply = {grew ? "it needs more memory than --memory allows" : "the supervisor died"};
  reply.reached = true;
  reply.run.program.end = grew ? ProgramEnd::out_of_memory : ProgramEnd::lost;
  const std::scoped_lock lock(mutex_);
  sandbox_.reset();
  return reply;
}

void Worker::stop() {
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  if (sandbox_) sandbox_->kill();
}

}  // namespace robust::inject
