// All that a supervisor keeps from one run to the next.
#pragma once

#include "injectors/inject/supervisor/saboteur.h"

namespace robust::inject {

// A file in memory that stands for one of a program's streams.
class Capture {
 public:
  Capture(const char* name, int flags);

  int descriptor() const { return file_.get(); }
  void clear();
  bool is_unused() const;
  FileContent content() const { return content_of(reader_.get()); }
  std::string text(size_t longest) const;  // Of much, the start and the end.

 private:
  int flags_;
  Descriptor reader_;
  Descriptor file_;
};

struct Stage {
  Stage(const Setup& given, std::string_view image);

  // Starts the command, or the server.
  std::shared_ptr<const Process> start_tested();
  void rewind_streams();
  // Runs a check, a client or a probe to its end, with no faults.
  ServiceAttempt run_aside(const Invocation& invocation, const Patience& patience);
  ProgramRun ending_of(const Process& first, Waited waited);

  const Setup& setup;
  Workspace workspace;
  Saboteur saboteur;
  ProcessTree tree;
  Descriptor nothing;
  Descriptor input;
  Capture output;
  Capture errors;
  Capture aside_output;
  Capture aside_errors;
  bool has_tried_parking = false;
};

// Each leaves the workspace as it found it.
void run_command(Stage& stage, const Request& request, Reply& reply);
void run_service(Stage& stage, const Request& request, Reply& reply);

}  // namespace robust::inject
