#include "terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "tasks.h"

static int keyboard = -1;
static int program_end = -1;
static const char* untyped;
static size_t untyped_size;
static size_t typed_size;

int open_terminal(const char* keys, size_t size) {
  keyboard = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (keyboard < 0 || unlockpt(keyboard) != 0) give_up("cannot open a pseudo-terminal");
  program_end = ioctl(keyboard, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
  struct termios modes;
  if (program_end < 0 || tcgetattr(program_end, &modes) != 0) give_up("cannot open a pseudo-terminal");
  // These keys act on the terminal and not on the program, at a moment that differs from run to run.
  static const int unrepeatable[] = {VINTR, VQUIT, VSUSP, VSTOP, VSTART};
  for (size_t i = 0; i < sizeof unrepeatable / sizeof *unrepeatable; ++i) {
    modes.c_cc[unrepeatable[i]] = _POSIX_VDISABLE;
  }
  tcsetattr(program_end, TCSANOW, &modes);
  ioctl(keyboard, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 80});
  fcntl(keyboard, F_SETOWN, getpid());
  fcntl(keyboard, F_SETFL, O_NONBLOCK | O_ASYNC);
  untyped = keys;
  untyped_size = size;
  typed_size = 0;
  return program_end;
}

static bool type_keys(void) {
  const ssize_t typed = untyped_size > 0 ? write(keyboard, untyped, untyped_size) : 0;
  if (typed <= 0) return false;
  untyped += typed;
  untyped_size -= (size_t)typed;
  typed_size += (size_t)typed;
  return true;
}

bool serve_terminal(bool program_waits) {
  if (keyboard < 0) return false;
  static char display[16 << 10];
  const bool displayed = read(keyboard, display, sizeof display) > 0;
  // Keys that come before the program has set the terminal's modes would be edited or flushed.
  return ((program_waits || typed_size > 0) && type_keys()) || displayed;
}

bool terminal_was_read(void) {
  int unread = 0;
  ioctl(program_end, FIONREAD, &unread);
  return (size_t)unread < typed_size;
}

bool terminal_is_drained(void) {
  return keyboard >= 0 && untyped_size == 0 && poll(&(struct pollfd){program_end, POLLIN, 0}, 1, 0) == 0;
}

void press_enter(void) { (void)!write(keyboard, "\n", 1); }

void close_terminal(void) {
  if (keyboard < 0) return;
  close(program_end);
  close(keyboard);
  keyboard = program_end = -1;
}
