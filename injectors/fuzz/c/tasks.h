// The traced threads of the current run: starting the first, looking at them, and ending them all.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct task {
  pid_t id;
  bool stopped;  // By job control.
  uint64_t cpu_ns;
};

enum { MOST_TASKS = 1024 };
extern struct task tasks[MOST_TASKS];
extern size_t task_count;

// The fork server, which is traced but belongs to no run. It is 0 once that is dead.
extern pid_t parked_task;

struct task* find_task(pid_t id);
struct task* add_task(pid_t id);  // Or finds it.
void forget_task(pid_t id);
bool is_ours(pid_t id);  // Whether it is a child or is traced, and has not been waited for.
bool has_news(void);     // Whether some task has stopped or died, and has not been waited for.
void end_tasks(void);

// Starts a traced program in a session of its own, with `standard` as its descriptors 0, 1 and 2.
// If it cannot be executed, it says why on its stderr and exits with 127.
pid_t start_task(char* const* arguments, char* const* environment, const int standard[3],
                 uint64_t stack_size);

// The content of /proc/ID/NAME with a NUL after it, valid until the next call. It is empty if ID is gone.
const char* proc_text(pid_t id, const char* name, size_t* size);
int proc_open(pid_t id, const char* name, int flags);
size_t read_memory(pid_t id, uint64_t address, void* into, size_t size);
void write_code(pid_t id, uint64_t address, const unsigned char* code, size_t size);

// Calls `accepts` with each open descriptor and what it names, until that returns false.
bool all_descriptors(pid_t id, bool (*accepts)(pid_t id, int descriptor, const char* target));

// Says WHAT failed and why, and exits with 125.
__attribute__((noreturn)) void give_up(const char* what);
void* resized(void* memory, size_t size);
