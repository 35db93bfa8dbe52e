// Counts the calls of a run, and gives the chosen one its fault.
#pragma once

#include "injectors/inject/supervisor/recorder.h"

namespace robust::inject {

class Saboteur : public CallObserver {
 public:
  Saboteur(const FaultModel& model, const Workspace& workspace);

  // `request` and `reply` must last until the next begin(). A run that is `forked` goes on counting from
  // where the parked process stopped.
  void begin(const Request& request, Reply& reply, bool forked);
  // Makes this run stop at its first fault point, if `allowed` agrees to that.
  void park_when(std::function<bool(const Process&)> allowed) { may_park_ = std::move(allowed); }
  bool wants_to_park() const { return static_cast<bool>(may_park_); }
  void start_serving() { serving_ = true; }
  void disarm();  // No more faults, and a full disk has room again.
  void finish();

  const FileUse& file_use() const { return ledger_.use; }

  Answer on_call(pid_t thread, Process& process, const SystemCall& call) override;
  bool may_block(pid_t thread, const SystemCall& call) override;

 private:
  struct Ledger {
    std::map<Series, std::uint32_t> counts;
    std::map<std::pair<std::string, std::uint32_t>, std::map<std::string, size_t>>
        new_files;                                    // By process and call.
    std::map<std::pair<pid_t, int>, off_t> unsynced;  // By descriptor: the size before the last write.
    FileUse use;
  };

  Answer on_question(pid_t thread, const Process& process, const SystemCall& call);
  Answer on_function(const SeenCall& seen, std::uint32_t own_errors);
  Answer on_return(pid_t thread, const SystemCall& notice);
  bool is_due(const SeenCall& seen) const;
  Answer with_stack(Answer answer, pid_t thread) const;
  bool matters(std::uint32_t call) const;
  Series series_of(const Process& process, std::uint32_t call, const Touch& touch);
  bool parks_at(const Process& process, std::uint64_t caller, const Touch& touch);
  void note_use(const ShapedCall& call, const Touch& touch);
  std::optional<Answer> lasting_failure(const ShapedCall& call, const Process& process,
                                        const Touch& touch) const;
  Answer strike(const ShapedCall& call, const Process& process, const Touch& touch);

  const FaultModel& model_;
  const Workspace& workspace_;
  std::map<long, std::uint32_t> shapes_;
  std::map<std::string, std::uint32_t> wrapped_;
  std::map<std::string, std::uint32_t> functions_;  // Of the suite.
  Ledger ledger_;
  Ledger parked_ledger_;
  std::function<bool(const Process&)> may_park_;
  const Request* request_ = nullptr;
  Reply* reply_ = nullptr;
  const Injection* armed_ = nullptr;
  std::optional<pid_t> watched_;  // The thread that is inside the chosen call of a suite's function.
  std::optional<Recorder> recorder_;
  bool serving_ = false;
  std::optional<Medium> full_disk_;
  int full_disk_error_ = 0;
  std::string exhausted_process_;
};

}  // namespace robust::inject
