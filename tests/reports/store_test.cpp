#include "reports/store.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

#include "reports/database.h"
#include "reports/json.h"
#include "reports/packing.h"
#include "reports/results.h"
#include "tests/reports/sample.h"
#include "tests/testing.h"

using namespace robust;
using testing::contains;
using testing::error_of;
namespace fs = std::filesystem;
using Opening = Store::Opening;

namespace {

pid_t start_child(const std::function<int()>& work) {
  const pid_t child = fork();
  if (child != 0) return child;
  int status = 99;
  error_of([&] { status = work(); });
  _exit(status);
}

int wait_for(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

void write_and_die(const fs::path& path, Opening opening, const std::function<void(Store&)>& work) {
  REQUIRE(WIFSIGNALED(wait_for(start_child([&] {
    Store store(path, sample::description(), opening);
    work(store);
    store.flush();
    return raise(SIGKILL);
  }))));
}

void finish(const fs::path& path) {
  Store store(path, sample::description(), fs::exists(path) ? Opening::resume : Opening::create);
  for (std::uint64_t number = 0; number < sample::batch_count; ++number) {
    if (!store.is_done(number)) store.add(sample::batch(number));
  }
  store.close(true);
}

std::string json_of(const fs::path& path) { return report_json(Results(path)); }
std::ptrdiff_t files_in(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

void reboot(const fs::path& path) {
  Database(path, Database::Access::write).run("UPDATE begun SET boot = random()");
}

}  // namespace

TEST_CASE("a finished run is one file that gives back what was stored") {
  const TemporaryFolder folder;
  const Results results(sample::write(folder / "a b?%.db"));
  CHECK(files_in(folder.path()) == 1);
  CHECK(results.finished());
  CHECK(results.totals() == Tally{{22, 0, 0, 12, 2}});
  CHECK(results.target("peek")->exercised == std::set<std::string>{"bad_fd"});
  CHECK(results.target("gone")->planned.missing == "not in this library");
  CHECK(results.cases("poke").forms.at(0).case_name(4) == "fd=closed buf=large");
  REQUIRE(results.findings().size() == 4);
  CHECK(results.findings()[0].when == "fd is path_only");
  CHECK(results.findings()[1].when == "buf is null");
  CHECK(results.findings()[1].cases == 4);
  CHECK(results.finding(sample::defect_id().substr(0, 5)).target == "peek");
  CHECK(contains(error_of([&] { results.finding(""); }), "4 findings start with"));
}

TEST_CASE("examples and reproducers depend on neither order nor threads") {
  const TemporaryFolder folder;
  Store store(folder / "backwards.db", sample::description(), Opening::create);
  {
    std::vector<std::jthread> threads;
    for (std::uint64_t last = sample::batch_count; last > sample::batch_count - 3; --last) {
      threads.emplace_back([&store, last] {
        for (std::uint64_t next = last; next > 0 && next <= last; next -= 3) {
          Batch batch = sample::batch(next - 1);
          for (Finding& finding : batch.findings) {
            if (!store.wants_reproducer(finding.id, batch.number)) finding.reproducer.clear();
          }
          store.add(batch);
        }
      });
    }
  }
  const std::string id = finding_id("prod", Class::abort, "undefined");
  CHECK_FALSE(store.wants_reproducer(id, 9));
  store.close(true);
  CHECK(json_of(folder / "backwards.db") == json_of(sample::write(folder / "forwards.db")));
  CHECK(Results(folder / "backwards.db").reproducer(id).at("case.c") == "// fd=open buf=null");
}

TEST_CASE("blobs, notes and amended findings last across a resume") {
  const TemporaryFolder folder;
  const std::string binary("a\0\xff", 3);
  write_and_die(folder / "r.db", Opening::create, [&](Store& store) {
    store.add(sample::batch(3));
    store.amend({.id = finding_id("peek", Class::abort, "undefined"),
                 .target = "peek",
                 .graded = Class::abort,
                 .when = "minimised"});
    for (const char* name : {"corpus/1", "corpus/2", "coverage"}) store.put_blob(name, binary);
    store.remove_blob("corpus/2");
    store.put_note({"Table", "old"});
    store.put_note({"Table", "new", {"a"}, {{"1"}}});
  });
  finish(folder / "r.db");
  const Results results(folder / "r.db");
  CHECK(results.blobs("corpus/") == std::map<std::string, std::string>{{"corpus/1", binary}});
  CHECK(results.notes() == std::vector<Note>{{"Table", "new", {"a"}, {{"1"}}}});
  const Finding& amended = results.finding(finding_id("peek", Class::abort, "undefined"));
  CHECK(amended.when == "minimised");
  CHECK(amended.cases == 4);
}

TEST_CASE("a run killed at any moment can be read, and resumed equals an unbroken one") {
  const TemporaryFolder folder;
  const std::string unbroken = json_of(sample::write(folder / "unbroken.db"));
  for (int round = 0; round < 40; ++round) {
    const fs::path path = folder / std::to_string(round);
    const pid_t child = start_child([&] {
      Store store(path, sample::description(), Opening::create);
      for (std::uint64_t number = 0; number < sample::batch_count; ++number) {
        store.add(sample::batch(number));
        store.flush();
      }
      store.close(true);
      return 0;
    });
    usleep(static_cast<useconds_t>(round * round * 15));  // Any moment will do.
    kill(child, SIGKILL);
    wait_for(child);
    if (fs::exists(path)) CHECK(Results(path).totals().cases() % sample::bufs.size() == 0);
    finish(path);
    CHECK(json_of(path) == unbroken);
    CHECK_FALSE(fs::exists(path.string() + "-wal"));
  }
}

TEST_CASE("a killed run is read with its findings explained, also from a read-only folder") {
  const TemporaryFolder folder;
  write_and_die(folder / "r.db", Opening::create, [](Store& store) {
    for (std::uint64_t number = 0; number < 4; ++number) store.add(sample::batch(number));
  });
  std::uint64_t cases = 12;
  SECTION("as it was left") { REQUIRE(files_in(folder.path()) == 3); }
  SECTION("without the index of its log") { REQUIRE(fs::remove(folder / "r.db-shm")); }
  SECTION("copied without its log") {
    remove_journals(folder / "r.db");
    REQUIRE(files_in(folder.path()) == 1);
    cases = 0;
  }
  for (const auto& entry : fs::directory_iterator(folder.path())) fs::permissions(entry, fs::perms{0444});
  fs::permissions(folder.path(), fs::perms{0555});
  CHECK(wait_for(start_child([&] {
          if (geteuid() == 0 && setuid(65534) != 0) return 3;
          const Results results(folder / "r.db");
          if (results.finished() || results.totals().cases() != cases) return 1;
          return cases == 0 || results.findings().at(0).when == "fd is path_only" ? 0 : 2;
        })) == 0);
  fs::permissions(folder.path(), fs::perms::owner_all);
}

TEST_CASE("a run under way can be read, but not written by another") {
  const TemporaryFolder folder;
  Store store(folder / "r.db", sample::description(), Opening::create);
  store.add(sample::batch(0));
  store.flush();
  const Results early(folder / "r.db");
  store.add(sample::batch(1));
  store.flush();
  CHECK(early.batches("peek").size() == 1);
  CHECK(Results(folder / "r.db").batches("peek").size() == 2);
  CHECK(contains(error_of([&] { Store(folder / "r.db", sample::description(), Opening::overwrite); }),
                 "another run"));
}

TEST_CASE("results are not overwritten, nor resumed with another plan") {
  const TemporaryFolder folder;
  const fs::path path = sample::write(folder / "r.db");
  const std::string before = read_file(path);
  const auto refusal = [&](const RunDescription& run, Opening opening) {
    return error_of([&] { Store(path, run, opening); });
  };
  CHECK(contains(refusal(sample::description(), Opening::create), "r.db exists"));
  CHECK(contains(refusal(sample::description("libc 2"), Opening::resume),
                 "the C library was libc 1 and is now libc 2"));
  RunDescription other = sample::description();
  other.system.loaded[0].build_id = "patched";
  CHECK(contains(refusal(other, Opening::resume), "the build id of /lib/libc.so"));
  other.settings["--strength"] = "3";
  CHECK(contains(refusal(other, Opening::resume), "--strength was 2 and is now 3"));
  other.shard = {2, 3};
  CHECK(contains(refusal(other, Opening::resume), "--shard was 1/1 and is now 2/3"));
  CHECK(read_file(path) == before);
  CHECK(contains(error_of([&] { Store(folder.path(), other, Opening::overwrite); }), "not a regular file"));
}

TEST_CASE("the log of a deleted run is not applied to a new one") {
  const TemporaryFolder folder;
  write_and_die(folder / "r.db", Opening::create, [](Store& store) { store.add(sample::batch(0)); });
  fs::remove(folder / "r.db");
  CHECK(Store(folder / "r.db", sample::description(), Opening::create).done().empty());
  CHECK(Results(folder / "r.db").totals().cases() == 0);
}

TEST_CASE("a resume tells a reboot from a kill, and knows the case that was under way") {
  const TemporaryFolder folder;
  const fs::path path = folder / "r.db";
  const auto open_batches = [&] {
    return Store(path, sample::description(), Opening::resume).open_at_reboot();
  };
  using Open = std::map<std::uint64_t, std::set<std::uint64_t>>;
  write_and_die(path, Opening::create, [](Store& store) {
    store.announce(std::vector<std::uint64_t>{0, 1, 2});
    store.add(sample::batch(0));
  });
  SECTION("a kill") { CHECK(open_batches().empty()); }
  SECTION("two reboots") {
    reboot(path);
    CHECK(open_batches() == Open{{1, {}}, {2, {}}});
    write_and_die(path, Opening::resume, [](Store& store) {
      store.mark_case(1, 2);
      store.add(sample::batch(1));
      store.mark_case(2, 0);
      store.mark_case(2, 1);
    });
    reboot(path);
    CHECK(open_batches() == Open{{2, {1}}});
  }
}

TEST_CASE("a write that fails is reported, and loses nothing that was stored") {
  const TemporaryFolder folder;
  CHECK(wait_for(start_child([&] {
          Store store(folder / "r.db", sample::description(), Opening::create);
          store.add(sample::batch(0));
          store.flush();
          std::signal(SIGXFSZ, SIG_IGN);
          const rlimit limit{200'000, 200'000};
          setrlimit(RLIMIT_FSIZE, &limit);
          std::string noise(400'000, ' ');
          std::ranges::generate(noise, std::minstd_rand());
          store.put_blob("noise", noise);
          const std::string error = error_of([&] { store.flush(); });
          return error.ends_with("r.db: File too large") &&
                         error_of([&] { store.add(sample::batch(1)); }) == error
                     ? 0
                     : 1;
        })) == 0);
  CHECK(Results(folder / "r.db").totals().cases() == 3);
  finish(folder / "r.db");
  CHECK(Results(folder / "r.db").totals().cases() == sample::case_count);
}

TEST_CASE("a file that is not sound results is refused by name") {
  const TemporaryFolder folder;
  const fs::path path = sample::write(folder / "r.db");
  const std::string sound = read_file(path);
  const auto refusal = [&](const std::string& content) {
    write_file(path, content);
    return error_of([&] { json_of(path); });
  };
  CHECK(contains(error_of([&] { json_of(folder / "absent"); }), "absent: No such file"));
  CHECK(contains(error_of([&] { json_of(folder.path()); }), "is not a results file"));
  CHECK(refusal("").ends_with("r.db is not a results file of robust"));
  CHECK(refusal(std::string(5000, 'x')).ends_with("r.db is not a results file of robust"));
  CHECK(contains(refusal(sound.substr(0, sound.size() / 2)), "r.db is damaged"));
  CHECK(contains(refusal(std::string(sound).replace(8192, 4096, 4096, 'x')), "r.db is damaged"));
  CHECK(contains(refusal(std::string(sound).replace(63, 1, "\2")), "has format 2"));
  CHECK(contains(refusal(std::string(sound).replace(68, 1, "?")), "is not a results file"));
}

TEST_CASE("unpacking gives a consistent batch or nothing, whatever the bytes") {
  const std::string packed = pack_cases(sample::batch(2));
  CHECK(unpack_cases(packed)->picks == sample::batch(2).picks);
  CHECK_FALSE(unpack_cases(packed.substr(1)));
  const std::string plain = *unpack_bytes(packed);
  size_t refused = 0;
  size_t inconsistent = 0;
  for (size_t place = 0; place < plain.size(); ++place) {
    for (const char byte : {'\0', '\x7f', '\xff'}) {
      const std::optional<Batch> batch =
          unpack_cases(pack_bytes(std::string(plain).replace(place, 1, 1, byte)));
      refused += batch ? 0 : 1;
      inconsistent += batch && !batch->is_consistent() ? 1 : 0;
    }
    CHECK_FALSE(unpack_cases(pack_bytes(plain.substr(0, place))));
  }
  CHECK(refused > 0);
  CHECK(inconsistent == 0);
}
