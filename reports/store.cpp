#include "reports/store.h"

#include <fmt/core.h>

#include <mutex>
#include <optional>
#include <thread>

#include "reports/output.h"
#include "reports/packing.h"
#include "reports/tables.h"
#include "reports/write_queue.h"
#include "sandbox/files.h"

namespace robust {
namespace {

// Empty where /proc is hidden. Every interruption then counts as a kill.
std::string boot_id() {
  const char* path = "/proc/sys/kernel/random/boot_id";
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? read_file(path) : "";
}

size_t bytes_in(const Finding& finding) {
  size_t bytes = sizeof finding + finding.detail.size() + finding.example.size();
  for (const auto& [name, content] : finding.reproducer) bytes += content.size();
  return bytes;
}

size_t bytes_in(const Batch& batch) {
  size_t bytes = batch.picks.size() * sizeof(std::uint16_t) + batch.cases.size() * sizeof(GradedCase);
  for (const NamedValues& named : batch.parameters) bytes += named.values.size() * sizeof(std::string);
  for (const Finding& finding : batch.findings) bytes += bytes_in(finding);
  return bytes;
}

}  // namespace

struct Store::State {
  explicit State(const std::filesystem::path& path)
      : lock(lock_results(path)), database(path, Database::Access::write) {}

  void recall() {
    for (Query row = database.query("SELECT number FROM batches"); row.next();) done.insert(row.number(0));
    for (const auto& [id, rank] : tables::ranks(database)) {
      if (rank.has_reproducer()) reproduced_by[id] = rank.batch;
    }
    for (Query row = database.query("SELECT batch, marked, marked NOTNULL FROM begun WHERE boot != ?", boot);
         row.next();) {
      std::set<std::uint64_t>& fatal = open_at_reboot[row.number(0)];
      if (row.number(2) != 0) fatal.insert(row.number(1));
    }
  }

  // What this boot began cannot have brought the machine down, since it is still up.
  void forget_begun() { database.run("DELETE FROM begun WHERE boot = ?", boot); }

  // That needs a moment without readers. If none comes, or the disk is full, the log stays: it is as sound.
  void leave_single_file() {
    database.try_run("PRAGMA synchronous = FULL");
    for (int tries = 0; tries < 200 && !database.try_run("PRAGMA journal_mode = MEMORY"); ++tries) {
      if (!database.is_busy()) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(25));
    }
  }

  Descriptor lock;
  Database database;
  std::optional<WriteQueue> queue;
  const std::string boot = boot_id();
  std::map<std::uint64_t, std::set<std::uint64_t>> open_at_reboot;

  mutable std::mutex mutex;
  std::set<std::uint64_t> done;
  std::set<std::uint64_t> announced;
  std::map<std::string, std::uint64_t>
      reproduced_by;  // The lowest batch that gave each finding a reproducer.

  std::mutex announcing;
};

Store::Store(const std::filesystem::path& path, const RunDescription& run, Opening opening) {
  if (opening == Opening::resume) {
    // Before it is opened for writing, so that a refusal changes nothing.
    const std::string obstacle =
        obstacle_to_resuming(tables::description(Database(path, Database::Access::read)), run);
    if (!obstacle.empty())
      throw std::runtime_error(fmt::format("cannot resume {}: {}", path.string(), obstacle));
  } else {
    Database fresh;
    tables::put_description(fresh, run);
    publish_results(path, fresh.image(), opening == Opening::overwrite);
  }
  state_ = std::make_unique<State>(path);
  Database& database = state_->database;
  // The switch to a write-ahead log changes one page. Made through a journal on disk, a kill would leave a
  // file that only a writer can mend.
  if (!database.try_run("PRAGMA journal_mode = MEMORY") && !database.is_busy()) database.fail();
  database.run("PRAGMA journal_mode = WAL");
  state_->recall();
  state_->queue.emplace(database);
  if (opening != Opening::resume) return;
  state_->queue->push([&database, state = state_.get(), system = run.system] {
    tables::put_finished(database, false);
    tables::add_kernel(database, system.kernel);
    for (const LoadedObject& object : system.loaded) tables::put_loaded(database, object);
    state->forget_begun();
  });
}

Store::~Store() {
  try {
    if (state_->queue) close(false);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the call that first met it has thrown.
  }
}

void Store::add(Batch batch) {
  if (!batch.is_consistent()) {
    throw std::logic_error(
        fmt::format("batch {} of {} has an index out of range", batch.number, batch.target));
  }
  {
    const std::lock_guard lock(state_->mutex);
    if (!state_->done.insert(batch.number).second) {
      throw std::logic_error(fmt::format("batch {} was stored twice", batch.number));
    }
    state_->announced.erase(batch.number);
    for (Finding& finding : batch.findings) {
      if (finding.target.empty()) finding.target = batch.target;
      if (finding.reproducer.empty()) continue;
      std::uint64_t& lowest = state_->reproduced_by.try_emplace(finding.id, batch.number).first->second;
      lowest = std::min(lowest, batch.number);
    }
  }
  const size_t bytes = bytes_in(batch);
  state_->queue->push(
      [&into = state_->database, batch = std::move(batch)] { tables::add_batch(into, batch); }, bytes);
}

bool Store::wants_reproducer(const std::string& finding_id, std::uint64_t batch_number) const {
  const std::lock_guard lock(state_->mutex);
  const auto lowest = state_->reproduced_by.find(finding_id);
  return lowest == state_->reproduced_by.end() || lowest->second > batch_number;
}

void Store::amend(Finding finding) {
  const size_t bytes = bytes_in(finding);
  state_->queue->push(
      [&into = state_->database, finding = std::move(finding)] { tables::amend_finding(into, finding); },
      bytes);
}

bool Store::is_done(std::uint64_t batch_number) const {
  const std::lock_guard lock(state_->mutex);
  return state_->done.contains(batch_number);
}

std::set<std::uint64_t> Store::done() const {
  const std::lock_guard lock(state_->mutex);
  return state_->done;
}

void Store::put_blob(std::string name, std::string content) {
  const size_t bytes = content.size();
  state_->queue->push(
      [&into = state_->database, name = std::move(name), content = std::move(content)] {
        into.run("REPLACE INTO blobs VALUES (?, ?)", name, Bytes{pack_bytes(content)});
      },
      bytes);
}

void Store::remove_blob(std::string name) {
  state_->queue->push([&from = state_->database, name = std::move(name)] {
    from.run("DELETE FROM blobs WHERE name = ?", name);
  });
}

std::map<std::string, std::string> Store::blobs(const std::string& prefix) {
  std::map<std::string, std::string> found;
  state_->queue->push([&] { found = tables::blobs(state_->database, prefix); });
  flush();
  return found;
}

void Store::put_note(Note note) {
  state_->queue->push([&into = state_->database, note = std::move(note)] { tables::put_note(into, note); });
}

void Store::put_target(PlannedTarget target) {
  state_->queue->push(
      [&into = state_->database, target = std::move(target)] { tables::put_target(into, target); });
}

void Store::put_loaded(const LoadedObject& object) {
  state_->queue->push([&into = state_->database, object] { tables::put_loaded(into, object); });
}

void Store::announce(std::span<const std::uint64_t> batch_numbers) {
  const auto unannounced = [&] {
    const std::lock_guard lock(state_->mutex);
    std::vector<std::uint64_t> fresh;
    for (const std::uint64_t number : batch_numbers) {
      if (!state_->announced.contains(number) && !state_->done.contains(number)) fresh.push_back(number);
    }
    return fresh;
  };
  if (unannounced().empty()) return;
  // Workers that ask for the same batches at once share one sync.
  const std::lock_guard one_at_a_time(state_->announcing);
  const std::vector<std::uint64_t> fresh = unannounced();
  if (fresh.empty()) return;
  state_->queue->push([&] {
    for (const std::uint64_t number : fresh) {
      state_->database.run("INSERT OR IGNORE INTO begun VALUES (?, ?, NULL)", number, state_->boot);
    }
  });
  state_->queue->wait(WriteQueue::Until::synced);
  const std::lock_guard lock(state_->mutex);
  state_->announced.insert(fresh.begin(), fresh.end());
}

const std::map<std::uint64_t, std::set<std::uint64_t>>& Store::open_at_reboot() const {
  return state_->open_at_reboot;
}

void Store::mark_case(std::uint64_t batch_number, std::uint64_t case_index) {
  state_->queue->push([&] {
    // One case runs at a time, so an earlier mark of this boot was survived.
    state_->database.run("UPDATE begun SET marked = NULL WHERE boot = ?", state_->boot);
    state_->database.run("REPLACE INTO begun VALUES (?, ?, ?)", batch_number, state_->boot, case_index);
  });
  state_->queue->wait(WriteQueue::Until::synced);
}

void Store::flush() { state_->queue->wait(WriteQueue::Until::committed); }

void Store::close(bool finished) {
  state_->queue->push([&] { state_->forget_begun(); });
  flush();  // Apart from the conclusion, so that no case is lost if that fails.
  if (finished) {
    state_->queue->push([&] {
      tables::conclude(state_->database);
      tables::put_finished(state_->database, true);
    });
    flush();
  }
  state_->queue.reset();
  state_->leave_single_file();
}

}  // namespace robust
