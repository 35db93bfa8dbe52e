#include "sandbox/connection.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

namespace robust {

void LocalConnection::start() {
  auto [ours, theirs] = make_socket_pair();
  Pipe complaints = make_pipe();
  Command command = command_;
  command.descriptors[2] = complaints.write.get();
  command.descriptors[stream_] = theirs.get();
  const std::scoped_lock lock(mutex_);
  if (killed_) throw std::runtime_error("the run was stopped");
  sandbox_.emplace(policy_, command);
  ours_ = std::move(ours);
  complaints_ = std::move(complaints.read);
}

bool LocalConnection::await(std::chrono::milliseconds patience) {
  pollfd waiting{ours_.get(), POLLIN, 0};
  return poll(&waiting, 1, static_cast<int>(patience.count())) == 1;
}

Departure LocalConnection::finish_within(std::chrono::milliseconds patience) {
  ours_.close();
  Departure departure{.ending = sandbox_->wait(patience), .said = std::string(512, '\0')};
  fcntl(complaints_.get(), F_SETFL, O_NONBLOCK);
  const ssize_t size = read(complaints_.get(), departure.said.data(), departure.said.size());
  departure.said.resize(static_cast<size_t>(std::max<ssize_t>(size, 0)));
  const std::scoped_lock lock(mutex_);
  sandbox_.reset();
  return departure;
}

void LocalConnection::kill() {
  const std::scoped_lock lock(mutex_);
  killed_ = true;
  if (sandbox_) sandbox_->kill();
}

std::string LocalConnection::with_inside_paths(std::string text) const {
  return sandbox_->with_inside_paths(std::move(text));
}

}  // namespace robust
