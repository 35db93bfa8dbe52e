// Writes a results file: one SQLite database that is whole at every moment of a run. results.h reads one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "classifiers/batch.h"
#include "reports/description.h"

namespace robust {

// Every method may be called from any thread. Writes are queued and reach the file in the order of the
// calls, so that a killed run holds a prefix of them. A write that failed (a full disk) throws from a later
// call.
class Store {
 public:
  enum class Opening : std::uint8_t {
    create,     // Refuses a file that exists.
    overwrite,  // Replaces it.
    resume,     // Refuses a file of another plan, and names the difference.
  };

  Store(const std::filesystem::path& path, const RunDescription& run, Opening opening);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();  // Closes, if that is still to do, and ignores errors.

  // Batch numbers are unique in the whole plan, across shards too; they need not be dense. Waits only if
  // the queue is full. A finding's cases add up over batches. Its other fields are those of the batch with
  // the lowest number that gave a reproducer, so they depend on neither job count nor order.
  void add(Batch batch);
  // False if a batch with a lower number has given this finding a reproducer: leave it empty then.
  bool wants_reproducer(const std::string& finding_id, std::uint64_t batch_number) const;
  // Replaces all but the count of a finding that a batch has brought, for instance once it is minimised.
  void amend(Finding finding);

  bool is_done(std::uint64_t batch_number) const;
  std::set<std::uint64_t> done() const;  // The numbers of all batches added, before a resume too.

  // A job's own state, such as a corpus or coverage. It is compressed. `merge` keeps every name, with the
  // lowest shard's content.
  void put_blob(std::string name, std::string content);
  void remove_blob(std::string name);
  std::map<std::string, std::string> blobs(const std::string& prefix);  // By whole name.

  void put_note(Note note);
  void put_target(PlannedTarget target);        // Adds or replaces one, say when it turns out to be missing.
  void put_loaded(const LoadedObject& object);  // For what is only known once the job is under way.

  // Returns once the disk knows that these batches are about to start. It costs one sync (milliseconds)
  // however many they are, and none if all have been announced, so announce some dozens ahead.
  void announce(std::span<const std::uint64_t> batch_numbers);
  // The batches that were announced and not done when the machine last went down, as opposed to `robust`
  // being killed. Step through these alone, with mark_case() before each case. With each come the cases
  // that were marked last before a reboot: they brought the machine down, so do not run them again.
  const std::map<std::uint64_t, std::set<std::uint64_t>>& open_at_reboot() const;
  void mark_case(std::uint64_t batch_number, std::uint64_t case_index);  // Costs one sync.

  void flush();  // Returns once all that was queued is in the file.
  // Works out each empty Finding::when, records whether the run finished, and leaves a single file.
  // Nothing may be called afterwards.
  void close(bool finished);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace robust
