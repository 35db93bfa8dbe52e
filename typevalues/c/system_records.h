// Login records, the system log and formatted messages.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <syslog.h>
#include <utmpx.h>

#include "../../targets/posix/c/signal_effects.h"
#include "files.h"

enum { LOGIN_RECORDS = 4 };

static inline struct utmpx* login_record(short type, const char* id, const char* line) {
  struct utmpx* record = guarded(sizeof *record);
  record->ut_type = type;
  record->ut_pid = 100 + type;
  memcpy(record->ut_id, id, strnlen(id, sizeof record->ut_id));
  memcpy(record->ut_line, line, strnlen(line, sizeof record->ut_line));
  return record;
}

static inline const struct utmpx* stored_login(int index) {
  static const short types[LOGIN_RECORDS] = {BOOT_TIME, LOGIN_PROCESS, USER_PROCESS, DEAD_PROCESS};
  static const char ids[LOGIN_RECORDS][5] = {"", "t1", "full", "t3"};
  static const char lines[LOGIN_RECORDS][6] = {"~", "tty1", "pts/2", "tty3"};
  return index < LOGIN_RECORDS ? login_record(types[index], ids[index], lines[index]) : NULL;
}

// Makes a database of the case's own, and reads past some of it. A library with no database refuses the name.
static inline bool use_login_records(int skipped) {
  struct utmpx all[LOGIN_RECORDS];
  for (int i = 0; i < LOGIN_RECORDS; i++) all[i] = *stored_login(i);
  if (utmpxname(make_file_of("logins", all, sizeof all, 0644)) != 0) return false;
  while (skipped-- > 0) require(getutxent() != NULL);
  return true;
}

static inline bool is_process_record(short type) {
  return type == INIT_PROCESS || type == LOGIN_PROCESS || type == USER_PROCESS || type == DEAD_PROCESS;
}

static inline int login_with_id(const struct utmpx* key, int from) {
  for (; from < LOGIN_RECORDS; from++) {
    const struct utmpx* record = stored_login(from);
    if (!is_process_record(key->ut_type) && record->ut_type == key->ut_type) break;
    if (is_process_record(key->ut_type) && is_process_record(record->ut_type) &&
        strncmp(record->ut_id, key->ut_id, sizeof key->ut_id) == 0)
      break;
  }
  return from;
}

static inline int login_on_line(const struct utmpx* key, int from) {
  for (; from < LOGIN_RECORDS; from++) {
    const struct utmpx* record = stored_login(from);
    if ((record->ut_type == LOGIN_PROCESS || record->ut_type == USER_PROCESS) &&
        strncmp(record->ut_line, key->ut_line, sizeof key->ut_line) == 0)
      break;
  }
  return from;
}

static inline bool same_login(const struct utmpx* a, const struct utmpx* b) {
  if (!a || !b) return a == b;
  return a->ut_type == b->ut_type && a->ut_pid == b->ut_pid &&
         memcmp(a->ut_id, b->ut_id, sizeof a->ut_id) == 0 &&
         memcmp(a->ut_line, b->ut_line, sizeof a->ut_line) == 0;
}

static inline bool next_login_is(int index) { return same_login(getutxent(), stored_login(index)); }

static inline bool login_is_stored_at(const struct utmpx* record, int index) {
  struct utmpx stored;
  int fd = open("logins", O_RDONLY);
  return pread(fd, &stored, sizeof stored, index * (long)sizeof stored) == sizeof stored &&
         same_login(&stored, record);
}

// Captures standard error, where LOG_PERROR copies each message. It refuses a system with a real log or
// console.
static inline int capture_log(void) {
  require(!entry_exists("/dev/log") && !entry_exists("/dev/console"));
  return capture_report();
}

static inline int start_log(int mask) {
  capture_log();
  openlog("sample", LOG_PERROR, LOG_USER);
  setlogmask(mask);
  return mask;
}

static inline bool report_has(const char* part) { return strstr(captured_report(), part) != NULL; }

static inline bool logs_with_prefix(const char* prefix) {
  syslog(LOG_ERR, "text");
  return (!prefix || report_has(prefix)) && report_has("text\n");
}

static inline int current_log_mask(void) { return setlogmask(0); }

static inline const char* severity_word(int severity) {
  static const char* const words[] = {"", "HALT", "ERROR", "WARNING", "INFO"};
  return words[severity];
}
