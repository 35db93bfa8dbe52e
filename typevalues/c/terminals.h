// Pseudo-terminals with a history, and their settings.
#pragma once

#include <sys/syscall.h>
#include <termios.h>

#include "descriptors.h"

static inline int controlling_terminal(void) {
  int fd = new_terminal();
  syscall(SYS_setsid);
  require(ioctl(fd, TIOCSCTTY, 0) == 0);
  return fd;
}

static inline int with_window(int fd, int rows, int columns) {
  struct winsize window = {.ws_row = (unsigned short)rows, .ws_col = (unsigned short)columns};
  require(ioctl(fd, TIOCSWINSZ, &window) == 0);
  return fd;
}

static inline bool has_window(int fd, const struct winsize* window) {
  struct winsize actual;
  return ioctl(fd, TIOCGWINSZ, &actual) == 0 && actual.ws_row == window->ws_row &&
         actual.ws_col == window->ws_col;
}

static inline int foreground_group_of(int fd) {
  pid_t group = -1;
  ioctl(fd, TIOCGPGRP, &group);
  return group;
}

// The settings of the case's first terminal, since only settings that were read from it may be applied.
static inline struct termios* current_settings(void) {
  struct termios* settings = guarded(sizeof *settings);
  int fd = 3;
  while (fd < 8 && tcgetattr(fd, settings) != 0) fd++;
  return settings;
}

static inline struct termios* settings_toggling(tcflag_t input, tcflag_t output, tcflag_t local) {
  struct termios* settings = current_settings();
  settings->c_iflag ^= input;
  settings->c_oflag ^= output;
  settings->c_lflag ^= local;
  return settings;
}

static inline struct termios* settings_with_key(int key, cc_t character) {
  struct termios* settings = current_settings();
  settings->c_cc[key] = character;
  return settings;
}

static inline struct termios* settings_at_speed(speed_t speed) {
  struct termios* settings = current_settings();
  require(cfsetispeed(settings, speed) == 0 && cfsetospeed(settings, speed) == 0);
  return settings;
}

// The kernel's structure is the start of the library's.
static inline bool are_settings_of(int fd, const struct termios* settings) {
  struct termios actual = {0};
  return ioctl(fd, TCGETS, &actual) == 0 && actual.c_iflag == settings->c_iflag &&
         actual.c_oflag == settings->c_oflag && actual.c_lflag == settings->c_lflag &&
         ((actual.c_cflag ^ settings->c_cflag) & (CSIZE | CREAD | CLOCAL)) == 0 &&
         memcmp(actual.c_cc, settings->c_cc, VEOL2 + 1) == 0;
}

static inline speed_t input_speed_of(const struct termios* settings) { return cfgetispeed(settings); }

static inline speed_t output_speed_of(const struct termios* settings) { return cfgetospeed(settings); }

static inline bool output_is_suspended(int fd) { return (events_of(fd) & POLLOUT) == 0; }

static inline int with_output_suspended(int fd) {
  require(ioctl(fd, TCXONC, TCOOFF) == 0);
  return fd;
}

static inline bool is_locked_terminal(int manager) {
  int locked = 1;
  ioctl(manager, TIOCGPTLCK, &locked);
  return locked != 0;
}

// The name of a pseudo-terminal's subsidiary side, given either side.
static inline const char* subsidiary_name(int fd) {
  unsigned number = 0;
  if (ioctl(fd, TIOCGPTN, &number) != 0) ioctl(other_end(fd), TIOCGPTN, &number);
  char digits[12] = {0}, *first = digits + 11;
  do *--first = (char)('0' + number % 10);
  while ((number /= 10) > 0);
  return joined("/dev/pts/", first);
}
