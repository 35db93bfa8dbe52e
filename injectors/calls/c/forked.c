// The reference rung: a fresh process for one case, watched for loops and for waits that never end.
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#include "core.h"

enum { MICROSECOND = 1000, MILLISECOND = 1000000 };

struct activity {
  bool asleep;  // Every thread of every process but the supervisor.
  long cpu;
  char path[64];
  size_t path_size;
};

static size_t append(char* path, size_t size, const char* part) {
  const size_t added = rb_find(part, 0, 16);
  copy_bytes(path + size, part, added);
  path[size + added] = '\0';
  return size + added;
}

// The state is the letter after the last parenthesis in "ID (NAME) STATE ...".
static bool look_at_thread(const struct folder_entry* thread, void* context) {
  struct activity* activity = context;
  char text[64];
  append(activity->path, append(activity->path, activity->path_size, thread->name), "/stat");
  long at = read_whole(activity->path, text, sizeof text);
  while (at > 0 && text[at] != ')') at--;
  return activity->asleep = at > 0 && rb_find("STtZ", text[at + 2], 4) < 4;
}

static void look_at_id(const char* process, struct activity* activity) {
  unsigned id = 0;
  for (const char* digit = process; *digit >= '0' && *digit <= '9'; digit++)
    id = id * 10 + (unsigned)(*digit - '0');
  if (id <= 1) return;
  activity->cpu += nanoseconds_on((int)(~id << 3 | 2));  // The kernel's name for the process's CPU clock.
  char* path = activity->path;
  activity->path_size = append(path, append(path, append(path, 0, "/proc/"), process), "/task/");
  if (activity->asleep && !for_each_entry(path, look_at_thread, activity)) activity->asleep = false;
}

static bool look_at_process(const struct folder_entry* process, void* activity) {
  look_at_id(process->name, activity);
  return true;
}

// Without namespaces /proc shows the whole host, so follow the children of each process's main thread.
static void look_below(const char* process, struct activity* activity) {
  char path[64], children[512];
  size_t size = append(path, 0, "/proc/");
  if (process != NULL) size = append(path, append(path, size, process), "/task/");
  append(path, append(path, size, process != NULL ? process : "thread-self"), "/children");
  const long length = read_whole(path, children, sizeof children);
  const char* child = children;
  for (long at = 0; at < length; at++) {
    if (children[at] != ' ') continue;
    children[at] = '\0';
    look_at_id(child, activity);
    look_below(child, activity);
    child = children + at + 1;
  }
}

struct patience {
  long sleep, cpu, wall;
  enum ending when_busy;
};

// The hangs of this request so far.
static struct {
  const struct observation* defined;  // The latest.
  bool undefined;
} hangs;

// Only a defined case can be a defect, so it gets the whole timeout. Once the function has hung for certain,
// more hangs add little: a case gets a tenth, or a hundredth if the same clauses hold.
static struct patience patience_for(const struct observation* observation) {
  const long timeout = (long)SHARED->request.timeout_ms * MILLISECOND;
  if (case_may_wait(observation)) return (struct patience){0, 5 * MILLISECOND, timeout, ENDING_BLOCKED};
  long share = 1;
  if (hangs.defined != NULL)
    share = rb_compare(&hangs.defined->holds, &observation->holds, sizeof observation->holds) == 0 ? 100 : 10;
  struct patience patience = {timeout / 4 / share, timeout / share, 30 * timeout, ENDING_OUT_OF_TIME};
  if (any_holds(observation, &SHARED->request.slow)) patience.cpu = timeout / 100;
  if (case_is_undefined(observation)) {
    patience.sleep = 3 * MILLISECOND;
    patience.cpu = timeout / (hangs.undefined ? 200 : 20);
  }
  return patience;
}

static void note_hang(const struct observation* observation) {
  if (case_may_wait(observation) || any_holds(observation, &SHARED->request.slow)) return;
  if (case_is_undefined(observation)) {
    hangs.undefined = true;
  } else if (observation->phase == PHASE_CALLING) {
    hangs.defined = observation;
  }
}

// Loops are measured in CPU time and waits by the threads' states, so a busy machine causes neither.
static enum ending watch(long child, const struct observation* observation, int* status) {
  const long start = nanoseconds_on(CLOCK_MONOTONIC);
  const struct request* request = &SHARED->request;
  const bool can_wait = (request->blocks.word[0] | request->blocks.word[1] | request->may_block.word[0] |
                         request->may_block.word[1]) != 0;
  long interval = can_wait ? 250 * MICROSECOND : 2 * MILLISECOND, asleep_since = 0, cpu_then = -1;
  // A case that has ended may have denied itself the system call to exit.
  while (!await_child(child, interval, status) && observation->ending == ENDING_NONE) {
    const uint8_t phase = observation->phase;
    const struct patience patience = patience_for(observation);
    struct activity activity;
    activity.asleep = true;
    activity.cpu = 0;
    if (RAW(getpid) == 1) {
      for_each_entry("/proc", look_at_process, &activity);
    } else {
      look_below(NULL, &activity);
    }
    const long now = nanoseconds_on(CLOCK_MONOTONIC);
    const bool still_asleep = activity.asleep && activity.cpu == cpu_then;
    cpu_then = activity.asleep ? activity.cpu : -1;
    if (!still_asleep) asleep_since = now;
    if (phase != observation->phase) continue;
    if (still_asleep && now - asleep_since >= patience.sleep) return ENDING_BLOCKED;
    if (activity.cpu > patience.cpu || now - start > patience.wall) return patience.when_busy;
    interval = activity.asleep && patience.sleep == 0 ? 0 : 100 * MICROSECOND + (now - start) / 4;
    if (interval > 20 * MILLISECOND) interval = 20 * MILLISECOND;
  }
  return ENDING_NONE;
}

// What a case can change in the supervisor, and so in every later case.
struct inheritance {
  long priority, policy;
  uint64_t affinity[16];
  struct rlimit limits[RLIM_NLIMITS];
};

static void read_inheritance(struct inheritance* into) {
  fill_bytes(into, 0, sizeof *into);
  into->priority = RAW(getpriority, PRIO_PROCESS, 0);
  into->policy = RAW(sched_getscheduler, 0);
  RAW(sched_getaffinity, 0, sizeof into->affinity, into->affinity);
  for (int resource = 0; resource < RLIM_NLIMITS; resource++)
    RAW(prlimit64, 0, resource, NULL, &into->limits[resource]);
}

static void run_one(uint32_t number) {
  struct observation* observation = &SHARED->observations[number];
  *observation = (struct observation){.rung = RUNG_FORK};
  SHARED->is_in_getpid = false;
  const long child = start_child();
  if (child == 0) {
    catch_crashes();
    apply_settings(number);
    run_case(number);
  }
  int status = 0;
  const enum ending hang = watch(child, observation, &status);
  end_all_children();
  if (observation->ending != ENDING_NONE) return;
  if (hang == ENDING_BLOCKED && SHARED->is_in_getpid) {
    // A filter that waits for a listener ends the case as surely as one that kills.
    observation->ending = ENDING_SIGNALLED;
    observation->code = SIGSYS;
  } else if (hang != ENDING_NONE) {
    observation->ending = (uint8_t)hang;
    note_hang(observation);
  } else {
    observation->ending = WIFEXITED(status) ? ENDING_EXITED : ENDING_SIGNALLED;
    observation->code = WIFEXITED(status)    ? WEXITSTATUS(status)
                        : WIFSTOPPED(status) ? WSTOPSIG(status)
                                             : WTERMSIG(status);
  }
}

bool run_forked(void) {
  struct inheritance before, after;
  read_inheritance(&before);
  hangs.defined = NULL;
  hangs.undefined = false;
  for (uint32_t number = 0; number < SHARED->request.cases; number++) {
    if (SHARED->observations[number].ending != ENDING_NONE) continue;
    run_one(number);
    read_inheritance(&after);
    if (!reset_fixture() || rb_compare(&before, &after, sizeof before) != 0) return false;
  }
  return true;
}
