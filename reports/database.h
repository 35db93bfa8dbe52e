// A connection to a results file, over SQLite. Every failure throws one line that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace robust {

class Database;

struct Bytes {
  std::string_view content;
};

class Query {
 public:
  bool next();
  std::uint64_t number(int column) const;
  std::string text(int column) const { return std::string(bytes(column)); }
  std::string_view bytes(int column) const;  // Valid until next().

 private:
  friend Database;
  Query(const Database& database, sqlite3_stmt* statement);
  void bind(int place, std::uint64_t number);
  void bind(int place, std::string_view text);
  void bind(int place, Bytes bytes);

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;  // Resets it; the database owns it.
};

class Database {
 public:
  static constexpr std::uint64_t format = 1;
  enum class Access : std::uint8_t { read, write };

  Database();  // An empty results file in memory.
  // Checks that it is a sound results file. A reader goes on seeing the file as it was at this moment.
  Database(const std::filesystem::path& path, Access access);

  // `sql` must outlive the database, which keeps it prepared.
  template <typename... Values>
  Query query(std::string_view sql, const Values&... values) const {
    Query prepared = prepare(sql);
    [[maybe_unused]] int place = 0;
    (prepared.bind(++place, values), ...);
    return prepared;
  }
  template <typename... Values>
  void run(std::string_view sql, const Values&... values) {
    query(sql, values...).next();
  }
  std::uint64_t number(std::string_view sql) const;  // The first column of the first row.

  bool try_run(const char* sql) noexcept;
  // For a try_run() that failed.
  bool is_busy() const;
  void fail() const;

  std::string_view image() const;  // The bytes of one in memory, until it changes.
  [[noreturn]] void damaged(std::string_view how) const;

 private:
  friend Query;
  void connect(const std::string& uri, int flags);
  void open_to_read();
  void check_format() const;
  Query prepare(std::string_view sql) const;
  void check(int status) const;

  std::filesystem::path path_;
  Access access_ = Access::write;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  mutable std::map<std::string_view, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> prepared_;
};

// Whether it is a regular file that starts like an SQLite database.
bool is_database(const std::filesystem::path& path);

// Removes the journals beside the file, which SQLite would apply to another database of the same name.
void remove_journals(const std::filesystem::path& path);

}  // namespace robust
