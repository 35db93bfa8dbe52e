// A plain reader of the databases in /etc. A row is its fields, up to a null pointer.
#pragma once

#include <arpa/inet.h>
#include <errno.h>
#include <grp.h>
#include <netdb.h>
#include <pwd.h>
#include <stdbool.h>

#include "../../../typevalues/c/files.h"
#include "comparison.h"
#include "integer_reference.h"

#define SKIP_ENTRIES(next, count)                                    \
  ({                                                                 \
    int error_before = errno;                                        \
    for (int entry = 0; entry < (count) && next() != NULL;) entry++; \
    errno = error_before;                                            \
  })

// POSIX does not say where the network databases are. The Linux manual names these files for glibc.
static inline bool follows_network_files(void) { return is_glibc(); }

// Cuts a line into `fields`, and returns their end. Only files with colons have empty fields.
static inline char** split_row(char* line, bool colons, char** fields) {
  char* comment = colons ? NULL : strchr(line, '#');
  if (comment) *comment = '\0';
  for (char *at = line, *start = line;; at++) {
    bool last = *at == '\0';
    if (!last && !(colons ? *at == ':' : *at == ' ' || *at == '\t' || *at == '/')) continue;
    *at = '\0';
    if (colons || at > start) *fields++ = start;
    if (last) return fields;
    start = at + 1;
  }
}

// All rows, one after another, and then an empty one.
static inline char** database_rows(const char* path) {
  int fd = open(path, O_RDONLY);
  size_t size = (size_t)size_of(fd);
  char* text = before_guard_page(size + 1);
  char **rows = (char**)before_guard_page((2 * size + 4) * sizeof(char*)), **end = rows;
  require(fd < 0 || (read(fd, text, size) == (ssize_t)size && close(fd) == 0));
  bool colons = same_text(path, "/etc/passwd") || same_text(path, "/etc/group");
  for (char* stop; (stop = strchr(text, '\n')) != NULL; text = stop + 1) {
    *stop = '\0';
    char** after = split_row(text, colons, end);
    if (after != end) end = after + 1;
  }
  return rows;
}

static inline char** row_after(char** row) {
  while (*row) row++;
  return row + 1;
}

static inline char** row_at(const char* path, int index) {
  char** row = database_rows(path);
  for (; *row && index > 0; index--) row = row_after(row);
  return *row ? row : NULL;
}

// A decimal number, or bytes with dots between them.
static inline long number_in_field(const char* field) {
  long whole = 0, part = 0;
  for (; *field; field++) {
    if (*field == '.') whole = (whole + part) << 8;
    part = *field == '.' ? 0 : part * 10 + digit_value(*field);
  }
  return whole + part;
}

static inline bool is_among_names(const char* name, char** names) {
  while (*names && !same_text(*names, name)) names++;
  return *names != NULL;
}

// Aliases begin at the column `aliases`, unless that is 0. A service's protocol is in column 2.
static inline char** row_named(const char* path, const char* name, int aliases, const char* protocol) {
  for (char** row = database_rows(path); *row; row = row_after(row)) {
    if (protocol && !same_text(row[2], protocol)) continue;
    if (same_text(*row, name) || (aliases > 0 && is_among_names(name, row + aliases))) return row;
  }
  return NULL;
}

static inline char** row_numbered(const char* path, long number, int column, const char* protocol) {
  for (char** row = database_rows(path); *row; row = row_after(row)) {
    if (number_in_field(row[column]) == number && (!protocol || same_text(row[2], protocol))) return row;
  }
  return NULL;
}

static inline bool same_names(char** names, char** expected) {
  for (; *names && *expected; names++, expected++) {
    if (!same_text(*names, *expected)) return false;
  }
  return *names == *expected;
}

static inline int port_in_host_order(int port) {
  uint16_t bytes = (uint16_t)port;
  return ((unsigned char*)&bytes)[0] << 8 | ((unsigned char*)&bytes)[1];
}

// In each of these, no row calls for no entry.
static inline bool is_pw_row(const struct passwd* entry, char** row) {
  if (!entry || !row) return !entry && !row;
  return same_text(entry->pw_name, row[0]) && entry->pw_uid == number_in_field(row[2]) &&
         entry->pw_gid == number_in_field(row[3]) && same_text(entry->pw_dir, row[5]) &&
         same_text(entry->pw_shell, row[6]);
}

static inline bool is_gr_row(const struct group* entry, char** row) {
  if (!entry || !row) return !entry && !row;
  const char* members = row[3];
  for (char** member = entry->gr_mem; *member; member++) {
    if (*members == '\0' || strncmp(members, *member, strlen(*member)) != 0) return false;
    members += strlen(*member);
    members += *members == ',';
  }
  return *members == '\0' && same_text(entry->gr_name, row[0]) && entry->gr_gid == number_in_field(row[2]);
}

static inline bool is_net_row(const struct netent* entry, char** row) {
  if (!entry || !row) return !entry && !row;
  return same_text(entry->n_name, row[0]) && entry->n_addrtype == AF_INET &&
         entry->n_net == number_in_field(row[1]) && same_names(entry->n_aliases, row + 2);
}

static inline bool is_proto_row(const struct protoent* entry, char** row) {
  if (!entry || !row) return !entry && !row;
  return same_text(entry->p_name, row[0]) && entry->p_proto == number_in_field(row[1]) &&
         same_names(entry->p_aliases, row + 2);
}

static inline bool is_serv_row(const struct servent* entry, char** row) {
  if (!entry || !row) return !entry && !row;
  return same_text(entry->s_name, row[0]) && port_in_host_order(entry->s_port) == number_in_field(row[1]) &&
         same_text(entry->s_proto, row[2]) && same_names(entry->s_aliases, row + 3);
}

// gethostent(3) lets a library pass over IPv6 rows.
static inline bool is_host_row(const struct hostent* entry, char** row) {
  if (row && strchr(row[0], ':')) return true;
  if (!entry || !row) return !entry && !row;
  return same_text(entry->h_name, row[1]) && same_names(entry->h_aliases, row + 2) &&
         entry->h_addrtype == AF_INET && entry->h_length == 4 &&
         ntohl(*(uint32_t*)entry->h_addr_list[0]) == number_in_field(row[0]);
}

static inline bool next_pw_is(char** row) { return is_pw_row(getpwent(), row); }

static inline bool next_gr_is(char** row) { return is_gr_row(getgrent(), row); }

static inline bool next_net_is(char** row) { return is_net_row(getnetent(), row); }

static inline bool next_proto_is(char** row) { return is_proto_row(getprotoent(), row); }

static inline bool next_serv_is(char** row) { return is_serv_row(getservent(), row); }

static inline bool next_host_is(char** row) { return is_host_row(gethostent(), row); }

// The least storage that the standard's members of an entry can refer to.
static inline size_t least_pw_bytes(char** row) {
  return strlen(row[0]) + strlen(row[5]) + strlen(row[6]) + 3;
}

static inline size_t least_gr_bytes(char** row) { return strlen(row[0]) + 1 + sizeof(char*); }

static inline bool lies_in_buffer(const void* part, const char* buffer, size_t size) {
  return (uintptr_t)part - (uintptr_t)buffer < size;
}

static inline bool leaks_over_exec(int fd) { return is_open(fd) && !closes_on_exec(fd); }

static inline const char* name_of_host(const char* address) {
  char** row = row_named("/etc/hosts", address, 0, NULL);
  return row ? row[1] : address;
}

// The name of the port's service, or else its number.
static inline const char* name_of_port(int port, int flags) {
  char** row = row_numbered("/etc/services", port, 1, flags & NI_DGRAM ? "udp" : "tcp");
  if (row && !(flags & NI_NUMERICSERV)) return *row;
  char* digits = before_guard_page(6) + 5;
  do *--digits = (char)('0' + port % 10);
  while ((port /= 10) > 0);
  return digits;
}
