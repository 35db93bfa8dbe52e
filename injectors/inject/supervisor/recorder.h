// Writes down the fault points of a fault-free run, and what it does to files.
#pragma once

#include "injectors/inject/supervisor/call_reader.h"
#include "injectors/inject/supervisor/process_tree.h"
#include "sandbox/process_view.h"

namespace robust::inject {

// Where a process has its code, and which of that is the dynamic loader.
class CodeMap {
 public:
  explicit CodeMap(pid_t process);

  bool holds_code(std::uint64_t address) const;
  // `caller` is the address from which the call is made.
  bool is_start_up(std::uint64_t caller, const Touch& touch, std::uint32_t occurrence) const;

 private:
  std::vector<MappedRange> code_;
  std::string loader_;
};

struct SeenCall {
  const ShapedCall& call;
  const Process& process;
  const Touch& touch;
  const Series& series;
  std::uint32_t occurrence;
  std::uint64_t caller;
  bool has_data;
};

class Recorder {
 public:
  Recorder(const FaultModel& model, const Workspace& workspace, bool with_points)
      : model_(model), workspace_(workspace), with_points_(with_points) {}

  void note_search(const ShapedCall& call);
  void note_history(const Process& process, const Touch& touch);
  void note_point(const SeenCall& seen);
  // Notes the call of a suite's function, and until leave(), the faults that are possible during it.
  void enter(const SeenCall& seen, std::uint32_t own_errors);
  void leave(pid_t thread);
  bool is_inside_call() const { return !open_calls_.empty(); }
  Trace take() { return std::move(trace_); }

 private:
  struct Image {
    std::optional<CodeMap> code;
    std::uint64_t points = 0;
  };
  struct Latest {
    std::uint32_t index = 0;
    std::uint32_t site = 0;
    std::uint64_t caller = 0;
    std::uint64_t buffer = 0;
  };

  Visit* add_visit(const SeenCall& seen);  // Null if the call is no fault point.
  void note_inner_point(const SeenCall& seen);

  const FaultModel& model_;
  const Workspace& workspace_;
  bool with_points_;
  Trace trace_;
  std::map<std::pair<std::string, std::uint32_t>, Image> images_;
  std::map<Series, Latest> series_;
  std::multimap<pid_t, std::optional<size_t>> open_calls_;  // By thread, the innermost last: their visits.
  std::set<std::string> used_{"."};
  std::set<std::pair<FileEvent::Kind, std::string>> noted_;
  std::set<std::pair<std::string, std::string>> recent_writes_;
};

}  // namespace robust::inject
