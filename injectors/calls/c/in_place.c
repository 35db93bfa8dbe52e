// The two fast rungs: one child of the supervisor runs case after case, and restores itself between them.
#include <sched.h>
#include <sys/wait.h>

#include "core.h"

enum { DONE = 0, CANNOT = 3 };
enum { WATCH_INTERVAL = 10000000 };

static uint32_t first_case;

static bool is_due(uint32_t number) {
  const struct observation* observation = &SHARED->observations[number];
  return observation->ending == ENDING_NONE && observation->rung != RUNG_FORK;
}

static void in_sharing_child(void) {
  rung = RUNG_SHARED_MEMORY;
  adopt_thread_record();
  open_standard_descriptors();
  start_mediation();
  run_case(SHARED->current);
  end_process(DONE);
}

// The child shares memory, so its notes on what to undo are this process's too. The rest dies with it.
static void run_in_sharing_child(void) {
  const long child =
      clone_onto(CLONE_VM | CLONE_VFORK, OWN->loop_stack + sizeof OWN->loop_stack / 2, in_sharing_child);
  if (child < 0 || RAW(wait4, child, NULL, __WALL) != child) end_process(1);
  if (observed->ending == ENDING_NONE) observed->rung = RUNG_FORK;
}

static void attempt(uint32_t number, void (*run)(void)) {
  struct observation* observation = &SHARED->observations[number];
  run();
  // A value that cannot be built here gets its chance in a process of its own.
  if (observation->ending != ENDING_NONE && observation->phase < PHASE_CALLING) {
    *observation = (struct observation){.rung = RUNG_FORK};
  }
  if (!undo_system_calls()) end_process(1);
  restore_image(run == run_in_sharing_child);
}

static void run_current(void) { run_case(SHARED->current); }

// Touched now, the shared pages do not count as a case's page faults.
static void touch(const volatile char* start, size_t size) {
  for (size_t at = 0; at < size; at += page_size) (void)start[at];
}

static void run_cases(void) {
  const uint32_t first = first_case, cases = SHARED->request.cases;
  touch((const char*)SHARED->observations, cases * sizeof(struct observation));
  touch(SHARED->payload, (size_t)cases * SHARED->request.payload_size);
  touch(SHARED->request_bytes, SHARED->request.size);
  map_all_slots();
  prepare_mediation();
  rung = SHARED->observations[first].rung = RUNG_IN_PLACE;
  if (!take_image()) end_process(CANNOT);
  start_mediation();
  for (uint32_t number = first; number < cases; number++) {
    if (!is_due(number) || !have_same_settings(first, number)) continue;
    SHARED->current = number;
    attempt(number, run_current);
    if (is_due(number)) attempt(number, run_in_sharing_child);
  }
  end_process(DONE);
}

static int run_child_from(uint32_t first) {
  SHARED->current = first_case = first;
  const long child = start_child();
  if (child == 0) {
    void* unused = NULL;
    catch_crashes();
    apply_settings(first);
    enter_stack(run_cases, OWN->loop_stack + sizeof OWN->loop_stack, &unused);
  }
  // A case that takes this long is worth a fork, where it is watched with more care.
  int status = SIGKILL;
  for (uint32_t seen = UINT32_MAX; seen != SHARED->current;) {
    seen = SHARED->current;
    if (await_child(child, WATCH_INTERVAL, &status)) break;
  }
  end_all_children();
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool run_in_place(void) {
  for (uint32_t number = 0; number < SHARED->request.cases; number++) {
    if (!is_due(number)) continue;
    const int status = run_child_from(number);
    if (!reset_files()) return false;
    if (status == CANNOT) break;
    struct observation* last = &SHARED->observations[SHARED->current];
    if (last->ending == ENDING_NONE) last->rung = RUNG_FORK;
  }
  return true;
}
