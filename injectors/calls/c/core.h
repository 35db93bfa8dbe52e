// The runner's own parts. None of them calls the library under test, so that a broken `write` or `malloc`
// cannot break the measurement.
//
//   supervisor.c  process 1: takes requests, and never runs a case itself
//   in_place.c    one child runs many cases, with image.c restoring memory and mediation.c the rest
//   forked.c      a child for each case that cannot be run in place, and the watch for hangs
//   case.c        one case, on any rung; objects.c holds its arguments and fixture.c its files
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "case.h"
#include "machine.h"
#include "protocol.h"

#pragma GCC visibility push(hidden)

#define RAW(name, ...) RAW_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define RAW_PADDED(number, a, b, c, d, e, f, ...) \
  raw_system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define COUNT(array) (sizeof(array) / sizeof *(array))

// Fixed addresses make outcomes repeatable. They fit a 39-bit address space, and the runner's own memory
// lies where no round offset from an argument reaches it.
#ifdef RB_SANITIZED  // AddressSanitizer keeps the lower addresses for its shadow.
#define FIXED_BASE 0x300000000000
#else
#define FIXED_BASE 0x2000000000
#endif
#define STACK_START ((char*)(FIXED_BASE + 0x40000))
#define STACK_SIZE (8UL << 20)
#define OBJECTS_START (STACK_START + STACK_SIZE + (64 << 10))
#define OWN_START ((char*)(FIXED_BASE + 0x937000000))
#define OWN_END (OWN_START + (64 << 20))

// A process's own: no case restores or sees it.
struct own_memory {
  _Alignas(1 << 16) char image[2 << 20];
  char signal_stack[128 << 10];
  char loop_stack[128 << 10];
};
#define OWN ((struct own_memory*)OWN_START)

// Shared by the supervisor and its children.
struct shared_memory {
  volatile uint32_t current;  // The case that is being run in place.
  int32_t thread_id_word;     // Where the C library keeps the thread's id; -1 if that is not known.
  struct reply reply;
  struct observation observations[MAX_CASES];
  _Alignas(64) char payload[PAYLOAD_ROOM];
  union {
    struct request request;
    char request_bytes[REQUEST_ROOM];
  };
  volatile bool is_in_getpid;  // The forked case is, and for the runner's sake.
};
#define SHARED ((struct shared_memory*)(OWN_START + (4 << 20)))
#define READ_ONLY_ALIASES (OWN_START + (60 << 20))

// supervisor.c
void prepare_runner(char** environment);

// process.c
extern size_t page_size;
_Noreturn void end_process(int status);
_Noreturn void give_up(const char* why);
void map_at(void* start, size_t size, int sharing);
long read_whole(const char* path, char* into, size_t room);  // Adds a terminator.
void learn_thread_record(void);
void adopt_thread_record(void);
long start_child(void);  // Like fork, and the child has the state in which a case starts.
void handle_signal(int signal, void (*handler)(int, siginfo_t*, void*));  // NULL for the default.
void open_standard_descriptors(void);
void close_from(int first);
bool await_child(long child, long nanoseconds, int* status);
void end_all_children(void);
long nanoseconds_on(int clock);

struct folder_entry {
  uint64_t inode, next;
  uint16_t size;
  uint8_t kind;
  char name[];
};
// Calls `visit` for each entry but . and .., until it returns false. False if it did, or on an error.
bool for_each_entry(const char* folder, bool (*visit)(const struct folder_entry*, void*), void* context);

// bytes.c
uint64_t checksum(const void* bytes, size_t size);

// objects.c
void map_read_only_slots(void);
void map_all_slots(void);
bool is_in_slot(const void* address);
bool map_slot_at(const void* address);  // False unless it lies in a slot that was not mapped yet.
void objects_are_for(int parameter);    // Or for none, once all values are built.
void seal_objects(void);
void release_objects(void);  // They stay, but a later call may write to them.
void keep_objects(void);
void forget_objects(void);  // All but those kept, where no image is restored.
bool find_overrun(uint8_t* parameter);
bool is_just_past_object(const void* address, uint8_t* parameter);

// case.c
extern struct observation* observed;
extern enum rung rung;
void catch_crashes(void);
void report_signal(int signal, siginfo_t* info, void* context);
bool have_same_settings(uint32_t first, uint32_t second);
void apply_settings(uint32_t number);
void run_case(uint32_t number);
void* own_payload(void);
// How a fuzzer's entry point, which chooses the values itself, runs a case or a survey in its own process.
struct steering {
  long (*system_call)(long number, const long* arguments);  // For those of values and conditions.
  void (*before_call)(void);
};
void run_steered(const struct steering* by, rb_case* routine, const struct rb_value* chosen);
_Noreturn void end_case(enum ending ending, int code);
_Noreturn void abandon_case(enum rung needed);
bool case_is_undefined(const struct observation* observation);
bool case_may_wait(const struct observation* observation);
bool any_holds(const struct observation* observation, const struct clause_set* clauses);

// weighing.c
void skip_term(void);  // Returns only if no term is being weighed.

// sequence.c
void run_sequence(const struct rb_value* sequence);

// fixture.c
void make_fixture(void);
bool reset_files(void);
bool reset_fixture(void);

// image.c
bool take_image(void);
void restore_image(bool unsure);  // Unsure of the count of page faults: a child's are not in it.

// mediation.c
bool can_mediate(void);
void run_without_chance(void (*action)(void));  // The random bytes that it asks for are always the same.
void prepare_mediation(void);
void start_mediation(void);
long mediate(long number, const long* arguments);
bool undo_system_calls(void);

// in_place.c and forked.c return false if the runner is spent.
bool run_in_place(void);
bool run_forked(void);

#pragma GCC visibility pop
