//   runner                           a runner like any other
//   runner --replay PLAN             makes the plan's one call, and lets it crash
//   runner --search FLAG... FOLDER...  one slice of a search, with libFuzzer's flags and the files of
//   exchange.h
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "entry.h"

// The linker's names for the runner's main, and for this one.
int __real_main(int count, char** arguments);  // NOLINT(bugprone-reserved-identifier)
int __wrap_main(int count, char** arguments);  // NOLINT(bugprone-reserved-identifier)

enum { MILLISECOND = 1000000, TICK = 5 * MILLISECOND, MOST_FRUITLESS_LIVES = 8, STILL_RUNS = -1 };

const struct entry_plan* plan;
const struct entry_code* code;
struct entry_tally* tally;

static long started, slice_ms;

static void* map_file(long file, int protection) {
  const long size = RAW(lseek, file, 0, SEEK_END);
  const long start = RAW(mmap, NULL, size, protection, MAP_SHARED, file, 0);
  if (start < 0) give_up("cannot map its files\n");
  RAW(close, file);
  return (void*)start;
}

static bool is_over(void) {
  const long spent = (nanoseconds_on(CLOCK_MONOTONIC) - started) / MILLISECOND;
  if (slice_ms == 0 && tally->is_mutating) slice_ms = 4 * spent > plan->slice_ms ? 4 * spent : plan->slice_ms;
  return is_slice_spent() || spent > plan->most_ms || (slice_ms != 0 && spent > slice_ms);
}

static bool is_asleep(long child) {
  char path[32], text[64];
  snprintf(path, sizeof path, "/proc/%ld/stat", child);
  read_whole(path, text, sizeof text);
  const char* name_end = strrchr(text, ')');
  return name_end != NULL && name_end[1] != '\0' && name_end[2] == 'S';
}

// Gives how a life was stuck, if it was. As in the runner, a busy machine causes no hang.
static enum ending watch(long child, int* status) {
  uint64_t tries = UINT64_MAX;
  long cpu_then = 0;
  for (int naps = 0; !await_child(child, TICK, status) && !is_over();) {
    const long cpu = nanoseconds_on((int)(~(unsigned)child << 3 | 2));
    if (tries != tally->tries) {
      tries = tally->tries;
      cpu_then = cpu;
      naps = 0;
    }
    // libFuzzer's own start-up takes longer than a call may.
    const long patience = tally->is_in_case ? plan->cpu_ms : plan->cpu_ms + 5000;
    if (cpu - cpu_then > patience * MILLISECOND) return ENDING_OUT_OF_TIME;
    if (is_asleep(child) && ++naps > patience * MILLISECOND / TICK / 2) return ENDING_BLOCKED;
  }
  return ENDING_NONE;
}

static void count_last_case(enum ending stuck, int status) {
  struct observation seen = SHARED->observations[0];
  seen.ending = (uint8_t)(stuck != ENDING_NONE ? stuck
                          : WIFEXITED(status)  ? ENDING_EXITED
                                               : ENDING_SIGNALLED);
  seen.code = stuck != ENDING_NONE ? 0 : WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  count_case(&seen, 0);
  if (!tally->is_mutating) note_lethal_input();
}

static void search(int count, char** arguments) {
  unsigned trapped_lives = 0, fruitless_lives = 0;
  char seed_flag[32];
  arguments[1] = seed_flag;
  started = nanoseconds_on(CLOCK_MONOTONIC);
  for (uint64_t seed = plan->seed; !is_over();) {
    seed = mixed(seed, 1);
    snprintf(seed_flag, sizeof seed_flag, "-seed=%u", (unsigned)(seed >> 34) + 1);
    const uint64_t tries = tally->tries;
    tally->is_mutating = tally->is_in_case = false;
    const long child = start_child();
    if (child == 0) live(count, arguments, seed);
    int status = STILL_RUNS;
    const enum ending stuck = watch(child, &status);
    end_all_children();
    if (stuck == ENDING_NONE && status == STILL_RUNS) break;
    // The kernel kills a process that reaches a breakpoint while it blocks every signal.
    const bool was_trapped = WIFSIGNALED(status) && WTERMSIG(status) == SIGTRAP && !tally->is_blind;
    if (was_trapped && tally->tries - tries < 1000 && ++trapped_lives == 3) tally->is_blind = true;
    if (tally->is_in_case) count_last_case(stuck, status);
    fruitless_lives = tally->tries == tries ? fruitless_lives + 1 : 0;
    if (fruitless_lives == MOST_FRUITLESS_LIVES) give_up("libFuzzer ends before its first input\n");
    if (!reset_fixture()) break;
  }
  tally->is_in_case = false;
}

static void replay(void) {
  struct given arguments[MAX_PARAMETERS];
  take_apart(ITEMS(char, plan, plan->input), plan->input.count, arguments);
  RAW(rt_sigprocmask, SIG_SETMASK, &(uint64_t){0}, NULL, 8);
  start_calls();
  make_call(arguments);
}

int __wrap_main(int count, char** arguments) {  // NOLINT(bugprone-reserved-identifier)
  if (count < 3) return __real_main(count, arguments);
  const bool is_replay = strcmp(arguments[1], "--replay") == 0;
  // A replay's parent is the supervisor. See the runner's main.
  if ((is_replay ? RAW(getppid) : RAW(getpid)) != 1 && RAW(listen, -1) != -EDOTDOT)
    give_up("an entry point runs only in the sandbox\n");
  plan = map_file(is_replay ? RAW(openat, AT_FDCWD, arguments[2], O_RDONLY) : PLAN_FILE, PROT_READ);
  prepare_runner(arguments + count + 1);
  if (is_replay) {
    replay();
  } else {
    code = map_file(CODE_FILE, PROT_READ);
    tally = map_file(TALLY_FILE, PROT_READ | PROT_WRITE);
    RAW(prctl, PR_SET_DUMPABLE, 0);
    search(count, arguments);
  }
  end_process(0);
}
