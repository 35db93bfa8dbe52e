#include "reports/database.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <array>
#include <cctype>
#include <cstring>

#include "reports/embedded.h"
#include "sandbox/descriptor.h"

namespace robust {
namespace {

constexpr std::uint64_t application_id = 0x52425354;  // "RBST"
constexpr int patience_ms = 10'000;

std::string uri_of(const std::filesystem::path& path) {
  std::string uri = "file:";
  for (const char byte : std::filesystem::absolute(path).string()) {
    const auto code = static_cast<unsigned char>(byte);
    uri += std::isalnum(code) != 0 ? std::string(1, byte) : fmt::format("%{:02x}", code);
  }
  return uri;
}

}  // namespace

Query::Query(const Database& database, sqlite3_stmt* statement)
    : database_(&database), statement_(statement, sqlite3_reset) {}

bool Query::next() {
  errno = 0;
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_->check(status);
  return status == SQLITE_ROW;
}

std::uint64_t Query::number(int column) const {
  return static_cast<std::uint64_t>(sqlite3_column_int64(statement_.get(), column));
}

std::string_view Query::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  // An empty value is a null pointer too.
  if (start == nullptr && sqlite3_errcode(sqlite3_db_handle(statement_.get())) == SQLITE_NOMEM)
    database_->fail();
  return {start, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Query::bind(int place, std::uint64_t number) {
  database_->check(sqlite3_bind_int64(statement_.get(), place, static_cast<sqlite3_int64>(number)));
}

// A null pointer would bind NULL, and not an empty value.
void Query::bind(int place, std::string_view text) {
  database_->check(sqlite3_bind_text64(statement_.get(), place, text.empty() ? "" : text.data(), text.size(),
                                       SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Query::bind(int place, Bytes bytes) {
  database_->check(sqlite3_bind_blob64(statement_.get(), place,
                                       bytes.content.empty() ? "" : bytes.content.data(),
                                       bytes.content.size(), SQLITE_TRANSIENT));
}

Database::Database() : path_("the new results"), connection_(nullptr, sqlite3_close_v2) {
  connect(":memory:", SQLITE_OPEN_READWRITE);
  // That keeps it in one piece, so image() copies nothing. SQLite allocates no piece of 2 GB.
  check(sqlite3_deserialize(connection_.get(), "main", nullptr, 0, 0,
                            SQLITE_DESERIALIZE_RESIZEABLE | SQLITE_DESERIALIZE_FREEONCLOSE));
  sqlite3_int64 most_bytes = 2000 << 20;
  check(sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_SIZE_LIMIT, &most_bytes));
  const std::string script = fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                         application_id, format, embedded::schema_sql);
  check(sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

Database::Database(const std::filesystem::path& path, Access access)
    : path_(path), access_(access), connection_(nullptr, sqlite3_close_v2) {
  const bool reads = access == Access::read;
  checked(eaccess(path.c_str(), reads ? R_OK : R_OK | W_OK),
          fmt::format("cannot {} {}", reads ? "read" : "write", path.string()));
  if (!std::filesystem::is_regular_file(path)) check(SQLITE_NOTADB);
  if (reads) {
    open_to_read();
  } else {
    connect(uri_of(path), SQLITE_OPEN_READWRITE);
  }
  check_format();
}

void Database::connect(const std::string& uri, int flags) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(uri.c_str(), &opened, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, patience_ms);
  // The file may come from anybody, so its schema gets to run nothing.
  for (const int feature :
       {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
    sqlite3_db_config(opened, feature, 0, nullptr);
  }
}

void Database::open_to_read() {
  const char* begin = "BEGIN; PRAGMA schema_version";
  connect(uri_of(path_), SQLITE_OPEN_READONLY);
  if (try_run(begin)) return;
  const int status = sqlite3_errcode(connection_.get());
  if (status != SQLITE_CANTOPEN && status != SQLITE_READONLY) check(status);
  // A killed run in a read-only folder, where the index of its write-ahead log cannot be made. There is no
  // writer, or that index would exist, so do without locks and keep the index in memory.
  const bool has_log = std::filesystem::exists(std::filesystem::canonical(path_) += "-wal");
  connect(uri_of(path_) + (has_log ? "?vfs=unix-none" : "?immutable=1"), SQLITE_OPEN_READONLY);
  if (!try_run("PRAGMA locking_mode = EXCLUSIVE") || !try_run(begin)) fail();
}

void Database::check_format() const {
  if (number("PRAGMA application_id") != application_id) check(SQLITE_NOTADB);
  if (const std::uint64_t found = number("PRAGMA user_version"); found != format) {
    throw std::runtime_error(
        fmt::format("{} has format {}, and this robust reads format {}: use a newer release", path_.string(),
                    found, format));
  }
  Query verdict = query("PRAGMA quick_check(1)");
  if (!verdict.next() || verdict.bytes(0) != "ok") damaged("its pages are inconsistent");
}

Query Database::prepare(std::string_view sql) const {
  auto entry = prepared_.find(sql);
  if (entry == prepared_.end()) {
    sqlite3_stmt* statement = nullptr;
    check(
        sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
    entry = prepared_.try_emplace(sql, statement, sqlite3_finalize).first;
  }
  return {*this, entry->second.get()};
}

std::uint64_t Database::number(std::string_view sql) const {
  Query row = query(sql);
  return row.next() ? row.number(0) : 0;
}

bool Database::try_run(const char* sql) noexcept {
  return sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr) == SQLITE_OK;
}

bool Database::is_busy() const { return sqlite3_errcode(connection_.get()) == SQLITE_BUSY; }

void Database::fail() const { check(sqlite3_errcode(connection_.get())); }

std::string_view Database::image() const {
  sqlite3_int64 size = 0;
  const unsigned char* bytes = sqlite3_serialize(connection_.get(), "main", &size, SQLITE_SERIALIZE_NOCOPY);
  return {reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)};
}

void Database::damaged(std::string_view how) const {
  throw std::runtime_error(fmt::format("{} is damaged: {}", path_.string(), how));
}

void Database::check(int status) const {
  if (status == SQLITE_OK) return;
  // SQLite records errno only for some failures, and not for one at commit.
  const int recorded = sqlite3_system_errno(connection_.get());
  const int error = recorded != 0 ? recorded : errno;
  std::string cause = sqlite3_errmsg(connection_.get());
  switch (status) {
    case SQLITE_NOTADB: throw std::runtime_error(path_.string() + " is not a results file of robust");
    case SQLITE_CORRUPT: damaged("it is cut short or overwritten");
    case SQLITE_ERROR: damaged(cause);
    case SQLITE_FULL:
      cause = "No space left on device (what it holds is kept: make room, and give --resume)";
      break;
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN: cause = error != 0 ? std::strerror(error) : cause; break;
    default: break;
  }
  throw std::runtime_error(
      fmt::format("cannot {} {}: {}", access_ == Access::read ? "read" : "write", path_.string(), cause));
}

bool is_database(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  const Descriptor file(checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot read " + path.string()));
  std::array<char, 16> start{};
  if (!read_all(file.get(), std::as_writable_bytes(std::span(start))) && errno != 0) {
    throw_errno("cannot read " + path.string());
  }
  return std::memcmp(start.data(), "SQLite format 3", start.size()) == 0;
}

void remove_journals(const std::filesystem::path& path) {
  for (const char* ending : {"-wal", "-shm", "-journal"}) {
    const std::string journal = std::filesystem::weakly_canonical(path).string() + ending;
    if (unlink(journal.c_str()) != 0 && errno != ENOENT && errno != EROFS)
      throw_errno("cannot remove " + journal);
  }
}

}  // namespace robust
