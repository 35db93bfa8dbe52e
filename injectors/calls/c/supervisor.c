// The runner's first process. It answers requests, and stays as it was at start-up, so that each child that
// it forks is a fresh process.
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include "core.h"

static void transfer(long call, void* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const long moved =
        raw_system_call(call, CHANNEL, (long)((char*)bytes + done), (long)(size - done), 0, 0, 0);
    if (moved <= 0) end_process(0);
    done += (size_t)moved;
  }
}

// The auxiliary vector follows the environment.
static size_t find_page_size(char** environment) {
  enum { PAGE_SIZE_ENTRY = 6 };
  while (*environment != NULL) environment++;
  const uint64_t* entry = (const uint64_t*)(environment + 1);
  while (entry[0] != PAGE_SIZE_ENTRY) entry += 2;
  return entry[1];
}

// A library that is interposed on the calls is not to change the programs that they start.
static void forget_preload(char** environment) {
  char** kept = environment;
  for (; *environment != NULL; environment++) {
    if (rb_find(*environment, 0, 11) < 11 || rb_compare(*environment, "LD_PRELOAD=", 11) != 0)
      *kept++ = *environment;
  }
  *kept = NULL;
}

static void use_heap(void) {
  void* (*volatile allocate)(size_t) = malloc;
  void (*volatile release)(void*) = free;
  release(allocate(4096));
}

// Otherwise nearly every case would pay for starting the heap. The allocator is tried in a child first. It
// marks freed memory with a random key, which would make calls on dangling pointers unrepeatable.
static void start_heap(void) {
  int status = 1;
  const long trial = RAW(clone, SIGCHLD);
  if (trial != 0) {
    await_child(trial, 5000000000, &status);
    end_all_children();
    if (status != 0) return;
  }
  run_without_chance(use_heap);
  if (trial == 0) end_process(0);
}

static void greet(void) {
  extern const char* gnu_get_libc_version(void) __attribute__((weak, visibility("default")));
  struct greeting greeting;
  struct utsname system;
  fill_bytes(&greeting, 0, sizeof greeting);
  greeting.mark = GREETING_MARK;
  greeting.constants = rb_constant_count;
  greeting.maps_size = (uint32_t)read_whole("/proc/self/maps", SHARED->payload, sizeof SHARED->payload);
  RAW(uname, &system);
  copy_bytes(greeting.kernel, system.release, sizeof system.release);
  copy_bytes(greeting.machine, system.machine, sizeof system.machine);
  const char* version = gnu_get_libc_version ? gnu_get_libc_version() : "";
  copy_bytes(greeting.glibc, version, rb_find(version, 0, sizeof greeting.glibc - 1));
  transfer(SYS_write, &greeting, sizeof greeting);
  int64_t* constants = (int64_t*)SHARED->request_bytes;
  for (unsigned i = 0; i < rb_constant_count; i++) constants[i] = rb_constant(i);
  transfer(SYS_write, constants, rb_constant_count * sizeof *constants);
  transfer(SYS_write, SHARED->payload, greeting.maps_size);
}

static bool answer_request(bool in_place) {
  const struct request* request = &SHARED->request;
  transfer(SYS_read, SHARED->request_bytes, sizeof *request);
  transfer(SYS_read, SHARED->request_bytes + sizeof *request, request->size - sizeof *request);
  const size_t observations_size = request->cases * sizeof(struct observation);
  fill_bytes(SHARED->observations, 0, observations_size);
  // Handing a child to another core and back costs more than most cases.
  uint64_t cores[16], here[16];
  unsigned core = 0;
  const long cores_size = RAW(sched_getaffinity, 0, sizeof cores, cores);
  RAW(getcpu, &core);
  for (unsigned i = 0; i < COUNT(here); i++) here[i] = i == core / 64 ? 1UL << core % 64 : 0;
  if (cores_size > 0) RAW(sched_setaffinity, 0, sizeof here, here);
  const bool usable = (!in_place || request->always_fork || run_in_place()) && run_forked();
  if (cores_size > 0) RAW(sched_setaffinity, 0, cores_size, cores);
  SHARED->reply = (struct reply){request->cases, !usable};
  transfer(SYS_write, &SHARED->reply, sizeof SHARED->reply + observations_size);
  transfer(SYS_write, SHARED->payload, (size_t)request->cases * request->payload_size);
  return usable;
}
_Static_assert(offsetof(struct shared_memory, observations) ==
                   offsetof(struct shared_memory, reply) + sizeof(struct reply),
               "a reply is sent in one piece");

void prepare_runner(char** environment) {
  page_size = find_page_size(environment);
  forget_preload(environment);
  RAW(setsid);
  RAW(prctl, PR_SET_THP_DISABLE, 1);
  RAW(rt_sigprocmask, SIG_SETMASK, &(uint64_t){1 << (SIGCHLD - 1)}, NULL, 8);
  map_at(STACK_START, STACK_SIZE, MAP_PRIVATE);
  map_at(OWN, sizeof *OWN, MAP_PRIVATE);
  map_at(SHARED, sizeof *SHARED, MAP_SHARED);
  map_read_only_slots();
  make_fixture();
  learn_thread_record();
  start_heap();
}

int main(int count, char** arguments) {
  // It ends what cases leave behind with kill(-1), and they are given every hazardous value.
  // Without namespaces it is not process 1, and knows the sandbox by its denial of a harmless call.
  if (RAW(getpid) != 1 && RAW(listen, -1) != -EDOTDOT)
    give_up("the runner runs only as a sandbox's supervisor\n");
  prepare_runner(arguments + count + 1);
  const bool in_place = can_mediate();
  greet();
  RAW(prctl, PR_SET_DUMPABLE, 0);  // Cases can then neither trace it nor open its descriptors.
  while (answer_request(in_place)) continue;
  end_process(0);
}
