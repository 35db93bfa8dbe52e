#include "harness/campaign.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <semaphore>

#include "harness/progress.h"
#include "reports/text.h"
#include "tests/reports/sample.h"
#include "tests/testing.h"

using namespace robust;
using testing::contains;
namespace fs = std::filesystem;

namespace {

using BeforeBatch = std::function<void(Campaign&, std::uint64_t)>;

// Runs the sample as a job, in a process of its own.
ToolOutput run_job(const TemporaryFolder& folder, const CampaignOptions& options,
                   const BeforeBatch& before = {}) {
  const TemporaryFolder streams;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    int status = 2;
    fs::current_path(folder.path());
    if (!std::freopen((streams / "out").c_str(), "w", stdout) ||
        !std::freopen((streams / "err").c_str(), "w", stderr))
      _exit(99);
    const std::string error = testing::error_of([&] {
      Campaign campaign(options, sample::description());
      std::atomic<std::uint64_t> next = 0;
      campaign.work([&](unsigned) {
        for (std::uint64_t number = 0; !campaign.stopping() && (number = next++) < sample::batch_count;) {
          if (!campaign.is_due(number)) continue;
          if (before) before(campaign, number);
          campaign.add(sample::batch(number));
        }
      });
      status = campaign.end();
    });
    std::fputs(error.c_str(), stderr);
    std::fflush(nullptr);
    _exit(status);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(streams / "out"),
          read_file(streams / "err")};
}

// As a worker does whose sandbox hangs.
void wait_for_stop(const Campaign& campaign) {
  std::binary_semaphore killed(0);
  const std::stop_callback kill(campaign.stop_token(), [&] { killed.release(); });
  killed.acquire();
}

void interrupt_at_five(Campaign& campaign, std::uint64_t number) {
  if (number != 5) return;
  kill(getpid(), SIGINT);
  wait_for_stop(campaign);
}

}  // namespace

TEST_CASE("a campaign ends with its summary and its gates") {
  const TemporaryFolder folder;
  const ToolOutput first = run_job(folder, {.output = "r.db", .jobs = 3});
  CHECK(first.status == 0);
  CHECK(first.out.starts_with("run sample: 3 functions, 36 cases\n"));
  CHECK(contains(first.out, "robust show r.db " + sample::defect_id()));
  CHECK(run_job(folder, {.fail_on = {"defect"}}).status == 1);
  CHECK(run_job(folder, {.baseline = "r.db", .fail_on = {"new"}}).status == 0);
  CHECK(std::distance(fs::directory_iterator(folder / "robust-results"), {}) == 2);
  CHECK(contains(run_job(folder, {.output = "r.db"}).err, "give --resume or --overwrite"));
  CHECK(contains(run_job(folder, {.output = "r.db", .overwrite = true, .baseline = "r.db"}).err,
                 "cannot be both"));
  CHECK(contains(run_job(folder, {.output = "r.db", .overwrite = true, .shard = {2, 3}}).out,
                 "12 cases, shard 2/3"));
}

TEST_CASE("Ctrl-C stops a stuck worker, drops its batch, and --resume finds the file") {
  const TemporaryFolder folder;
  const ToolOutput stopped = run_job(folder, {.jobs = 1}, interrupt_at_five);
  CHECK(stopped.status == 130);
  CHECK(contains(stopped.out, "15 cases (unfinished)"));
  CHECK(contains(stopped.err, "--resume -o robust-results/run-sample-"));
  CHECK(contains(run_job(folder, {.resume = true, .seed = 2}).err, "--seed was 1 and is now 2"));
  CHECK(run_job(folder, {.resume = true}).out.starts_with("run sample: 3 functions, 36 cases\n"));
  CHECK(std::distance(fs::directory_iterator(folder / "robust-results"), {}) == 1);
  CHECK(contains(run_job(folder, {.resume = true}).err, "no unfinished run"));
  CHECK(run_job(folder, {.jobs = 1, .fail_on = {"restart"}}, interrupt_at_five).status == 1);
}

TEST_CASE("a worker's exception stops the others, and is the one that is passed on") {
  const TemporaryFolder folder;
  const ToolOutput failed =
      run_job(folder, {.output = "r.db", .jobs = 3}, [](Campaign& campaign, std::uint64_t number) {
        if (number == 2) throw std::runtime_error("the cause");
        wait_for_stop(campaign);
        throw std::runtime_error("an effect");
      });
  CHECK(failed.status == 2);
  CHECK(failed.err.ends_with("the cause"));
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("the summary of a large run is one screen") {
  const TemporaryFolder folder;
  RunDescription run = sample::description();
  for (int number = 0; number < 70; ++number)
    run.targets.push_back({"f" + std::to_string(number), std::to_string(number) + ".h"});
  Store store(folder / "r.db", run, Store::Opening::create);
  for (std::uint64_t number = 0; number < 70; ++number) {
    Batch batch = sample::batch(2);
    batch.number = number;
    batch.findings[0].id = batch.findings[0].target = batch.target = "f" + std::to_string(number);
    store.add(batch);
  }
  store.close(true);
  const std::string summary = summary_text(Results(folder / "r.db"), "r.db");
  CHECK(contains(summary, "70 defects"));
  CHECK(std::ranges::count(summary, '\n') <= 30);
}

TEST_CASE("the default job count follows the tightest quota of either kind of control group") {
  const TemporaryFolder folder;
  fs::create_directories(folder / "slice/job");
  fs::create_directories(folder / "cpu,cpuacct");
  const auto capacity = [&] { return capacity_by_groups(folder / "member", folder.path()); };
  write_file(folder / "member", "0::/slice/job\n");
  write_file(folder / "slice/job/cpu.max", "max 100000\n");
  CHECK(std::isinf(capacity().cores));
  write_file(folder / "slice/cpu.max", "250000 100000\n");
  CHECK(capacity().cores == 2.5);
  write_file(folder / "member", "5:cpuset:/\n4:cpu,cpuacct:/docker/1\n");
  write_file(folder / "cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write_file(folder / "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  CHECK(capacity().cores == 0.5);
}

TEST_CASE("the default job count leaves each job its memory inside a container's limit") {
  const TemporaryFolder folder;
  fs::create_directories(folder / "slice/job");
  fs::create_directories(folder / "memory");
  const auto jobs = [&](std::uint64_t each) {
    return Capacity{8, capacity_by_groups(folder / "member", folder.path()).memory}.jobs(each);
  };
  write_file(folder / "member", "0::/slice/job\n");
  write_file(folder / "slice/job/memory.max", "max\n");
  CHECK(jobs(1 << 30) == 8);
  write_file(folder / "slice/memory.max", "4294967296\n");
  CHECK(jobs(1 << 30) == 3);
  CHECK(jobs(256 << 20) == 8);
  write_file(folder / "member", "9:memory:/docker/1\n");
  write_file(folder / "memory/memory.limit_in_bytes", "9223372036854771712\n");
  CHECK(jobs(1 << 30) == 8);
  write_file(folder / "memory/memory.limit_in_bytes", "134217728\n");
  CHECK(jobs(1 << 30) == 1);
}

TEST_CASE("time left is short to read") {
  CHECK(duration_text(std::chrono::seconds(59)) == "59s");
  CHECK(duration_text(std::chrono::seconds(200)) == "3m20s");
  CHECK(duration_text(std::chrono::minutes(425)) == "7h05m");
}
