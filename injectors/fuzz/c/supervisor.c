// Process 1 of a worker's sandbox. It runs the program on each input that `robust` sends, and says what it
// saw. Its arguments are the folders that a run can write to.
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "breakpoints.h"
#include "channel.h"
#include "file_use.h"
#include "folder.h"
#include "fork_server.h"
#include "machine.h"
#include "output.h"
#include "terminal.h"
#include "watch.h"

static struct command command;
static bool uses_terminal;
static int sink;
static struct output output, errors;
static struct run_request request;
static const char* input;
static size_t input_size;
static struct run_result result;
static bool touched_input;

// Each word that is a path of the sandbox, or sets a variable to one, gets the real path.
static void relocate(char** words) {
  enum { MOST_IN_A_LIST = 64 };
  static char* moved[2 * MOST_IN_A_LIST];
  static size_t next;
  for (size_t left = MOST_IN_A_LIST; *words != NULL && left > 0; ++words, --left) {
    const char* equals = strchr(*words, '=');
    const char* path = **words == '/' || equals == NULL ? *words : equals + 1;
    const char* real = *path == '/' && path[1] != '\0' ? real_path(path) : path;
    if (real == path) continue;
    char** place = &moved[next++ % (sizeof moved / sizeof *moved)];
    free(*place);
    if (asprintf(place, "%.*s%s", (int)(path - *words), *words, real) < 0) give_up("cannot allocate memory");
    *words = *place;
  }
}

static void set_command(const char* record, size_t size) {
  static char* text;
  static char** words;
  struct command_header header;
  memcpy(&header, record, sizeof header);
  stop_fork_server();
  char* next = text = memcpy(resized(text, size), record + sizeof header, size - sizeof header);
  // The fork server takes the place before the environment for a variable of its own.
  words = resized(words, (header.arguments + header.variables + header.files + 6) * sizeof *words);
  char** lists[3];
  const uint32_t counts[3] = {header.arguments, header.variables, header.files};
  char** word = words;
  for (size_t list = 0; list < 3; ++list) {
    lists[list] = ++word;
    for (uint32_t i = 0; i < counts[list]; ++i, next += strlen(next) + 1) *word++ = next;
    *word++ = NULL;
  }
  relocate(lists[0]);
  relocate(lists[1]);
  command = (struct command){lists[0], lists[1], {STDIN_FILENO, sink, sink}};
  uses_terminal = header.terminal;
  name_input_files(lists[2], header.files);
}

// Lets `robust` read the stack of a task that is stopped.
static void show_stack(uint32_t kind, pid_t task) {
  registers all;
  const char* process = strstr(proc_text(task, "status", NULL), "\nTgid:");
  if (process == NULL || !get_registers(task, &all)) return;
  struct halt halt = {.process = strtoull(process + strlen("\nTgid:"), NULL, 10), .pc = PC_OF(all)};
  halt.register_count = dwarf_registers(&all, halt.registers);
  put_record(kind, &halt, sizeof halt, NULL, 0);
  send_message();
  await_byte();
}

static void on_crash(pid_t task, const struct crash* crash) {
  result.signature = crash_signature(task, crash);
  if (request.flags & RUN_EXPLAINED) show_stack(RECORD_CRASH, task);
}

static void on_sample(pid_t task) { show_stack(RECORD_SAMPLE, task); }

static void on_exec(pid_t task) {
  if (request.flags & RUN_COVERED) arm_at_entry(task);
  if (request.flags & RUN_TRACED) report_program(task);
}

static bool on_call(pid_t task, const struct __ptrace_syscall_info* call) {
  report_file_use(task, call);
  touched_input = touched_input || touches_input(task, call);
  return false;
}

static void on_tick(void) {
  trim_output(&output);
  trim_output(&errors);
}

static void place(void) { place_input(input, uses_terminal ? 0 : input_size, request.first_size); }

static pid_t start_fresh(void) {
  const bool explained = request.flags & RUN_EXPLAINED;
  int standard[3] = {STDIN_FILENO, explained ? output.descriptor : sink,
                     explained ? errors.descriptor : sink};
  if (uses_terminal) standard[0] = standard[1] = standard[2] = open_terminal(input, input_size);
  return start_task(command.arguments, command.environment, standard, request.limits.stack);
}

// A run is a chain of hand-overs between three processes. On one core each takes a few microseconds; across
// cores, each has to wake a core first. The scheduler chooses the core anew for each message.
static void stay_on_one_core(bool stay) {
  static cpu_set_t allowed;
  static bool staying;
  if (stay == staying) return;
  staying = stay;
  if (CPU_COUNT(&allowed) == 0) sched_getaffinity(0, sizeof allowed, &allowed);
  cpu_set_t cores = allowed;
  const int core = sched_getcpu();
  if (stay && core >= 0 && core < CPU_SETSIZE) {
    CPU_ZERO(&cores);
    CPU_SET((size_t)core, &cores);
  }
  sched_setaffinity(0, sizeof cores, &cores);
  if (stay && parked_task != 0) sched_setaffinity(parked_task, sizeof cores, &cores);
}

static void run(const char* record, size_t size) {
  memcpy(&request, record, sizeof request);
  input = record + sizeof request;
  input_size = size - sizeof request;
  result = (struct run_result){0};
  touched_input = false;
  struct watchers watchers = {.executed = on_exec, .crashed = on_crash};
  if (request.flags & RUN_COVERED) watchers.trapped = take_breakpoint;
  if (request.flags & RUN_TRACED) watchers.calls = on_call;
  if (request.flags & RUN_EXPLAINED) {
    watchers.sampled = on_sample;
    watchers.ticked = on_tick;
    open_output(&output);
    open_output(&errors);
  }
  stay_on_one_core(!(request.flags & RUN_EXPLAINED));
  place();
  const bool may_fork = (request.flags & RUN_FORKED) && !uses_terminal;
  if (may_fork) result.start = request.flags & RUN_EARLY ? FORKED_EARLY : FORKED_AT_INPUT;
  const pid_t forked = may_fork ? fork_run(&command, request.limits, place, &result.start) : 0;
  begin_coverage(forked);
  watch(forked != 0 ? forked : start_fresh(), request.limits, &watchers, &result.seen);
  result.read_input = uses_terminal ? terminal_was_read()
                                    : input_was_read() && (touched_input || !(request.flags & RUN_TRACED));
  close_terminal();
  if (request.flags & RUN_EXPLAINED) {
    put_record(RECORD_OUTPUT, output.text, close_output(&output), NULL, 0);
    put_record(RECORD_ERRORS, errors.text, close_output(&errors), NULL, 0);
  }
  size_t count = 0;
  const struct block* blocks = reached_blocks(&count);
  put_record(RECORD_RESULT, &result, sizeof result, blocks, count * sizeof *blocks);
}

static void obey(uint32_t kind, const char* record, size_t size) {
  switch (kind) {
    case RECORD_FIXTURE: return add_fixture(record, size);
    case RECORD_MODULE: return add_module(record, size);
    case RECORD_COMMAND: return set_command(record, size);
    case RECORD_RUN: return run(record, size);
    default: disarm((const struct block*)record, size / sizeof(struct block)); return mend_fork_server();
  }
}

int main(int argc, char** argv) {
  (void)argc;
  prctl(PR_SET_DUMPABLE, 0);
  fcntl(SUPERVISOR_SOCKET, F_SETFD, FD_CLOEXEC);
  // Some programs skip their work when they see that it goes to /dev/null.
  sink = open("/dev/zero", O_WRONLY | O_CLOEXEC);
  if (sink < 0) give_up("/dev/zero");
  adopt_folders(argv + 1);
  for (;;) {
    size_t size = 0;
    const char* message = receive_message(&size);
    run_clock(true);
    for (const char* next = message; next < message + size;) {
      struct record record;
      memcpy(&record, next, sizeof record);
      obey(record.kind, next + sizeof record, record.size);
      next += sizeof record + record.size + -record.size % 8;
    }
    run_clock(false);
    stay_on_one_core(false);
    send_message();
  }
}
