// Databases of <ndbm.h>.
#pragma once

#include <ndbm.h>
#include <stdbool.h>

#include "files.h"

static inline datum datum_of(const char* text) {
  return (datum){.dptr = (void*)text, .dsize = (int)strlen(text)};
}

static inline bool datum_is(datum item, const char* text) {
  if (!item.dptr || !text) return !item.dptr && !text;
  return (size_t)item.dsize == strlen(text) && memcmp(item.dptr, text, strlen(text)) == 0;
}

// Its `count` records, at most two, are "abc" and "a", and each holds "old".
static inline const char* keyed_file(int count) {
  const char* name = fresh_name();
  DBM* database = dbm_open(name, O_RDWR | O_CREAT, 0644);
  require(database != NULL);
  while (count-- > 0)
    require(dbm_store(database, datum_of(count ? "a" : "abc"), datum_of("old"), DBM_INSERT) == 0);
  dbm_close(database);
  return name;
}

static inline DBM* opened_keyed_file(int count, int flags) {
  DBM* database = dbm_open(keyed_file(count), flags, 0);
  require(database != NULL);
  return database;
}

static inline DBM* after_refused_store(DBM* database) {
  require(dbm_store(database, datum_of("a"), datum_of("new"), DBM_REPLACE) < 0);
  return database;
}

static inline bool is_stored_key(const char* key, int count) {
  return (count > 0 && strcmp(key, "abc") == 0) || (count > 1 && strcmp(key, "a") == 0);
}

static inline bool record_holds(DBM* database, const char* key, const char* content) {
  return datum_is(dbm_fetch(database, datum_of(key)), content);
}

static inline int keys_left_in(DBM* database) {
  int count = 0;
  while (count < 9 && dbm_nextkey(database).dptr) count++;
  return count;
}

static inline int keys_in(DBM* database) {
  return dbm_firstkey(database).dptr ? 1 + keys_left_in(database) : 0;
}

static inline bool has_keyed_file_error(DBM* database) { return dbm_error(database) != 0; }
