#include <sys/uio.h>

#include "entry.h"

enum { MOST_FACTS = 256, MOST_MAPPINGS = 64 };

static struct rb_value values[MAX_PARAMETERS];
static int64_t numbers[MAX_PARAMETERS], facts[MAX_PARAMETERS][MOST_FACTS];
extern char rb_state_start[], rb_state_end[];  // From state.ld.in.
static char* fresh_state;
static long process;
static bool has_used_kernel;
static struct iovec mappings[MOST_MAPPINGS];
static size_t mapping_count;

// The probes measure an object by asking the kernel to copy a byte of each page. For the slots the answer is
// known, and asking would take longer than most calls.
static bool answer_probe(long number, const long* arguments, long* answer) {
  const struct iovec *here = (const struct iovec*)arguments[1], *there = (const struct iovec*)arguments[3];
  if (arguments[0] != process || arguments[2] != 1 || arguments[4] != 1 || there->iov_len != 1) return false;
  char *own = here->iov_base, *other = there->iov_base;
  if (!is_in_slot(other)) {
    *answer = -EFAULT;
    return is_in_slot(other - 1);
  }
  if (number == SYS_process_vm_readv) {
    *own = *other;
  } else {
    *other = *own;
  }
  *answer = 1;
  return true;
}

static long system_call(long number, const long* a) {
  long result = process;
  if (number == SYS_getpid) return result;
  const bool is_probe = number == SYS_process_vm_readv || number == SYS_process_vm_writev;
  if (is_probe && answer_probe(number, a, &result)) return result;
  result = raw_system_call(number, a[0], a[1], a[2], a[3], a[4], a[5]);
  if (number == SYS_mmap && result > 0 && mapping_count < MOST_MAPPINGS)
    mappings[mapping_count++] = (struct iovec){(void*)result, (size_t)a[1]};
  // Another mapping may take the place of one that has gone.
  if (number == SYS_munmap) mapping_count = 0;
  has_used_kernel |= !is_probe && number != SYS_mmap && number != SYS_mprotect;
  return result;
}

static void before_call(void) {
  if (any_holds(observed, &plan->avoided)) end_case(ENDING_NONE, 0);
}

static const struct steering steering = {system_call, before_call};

static void run(rb_case* routine, const struct rb_value* chosen) {
  run_steered(&steering, routine, chosen);
  forget_objects();
  copy_bytes(rb_state_start, fresh_state, (size_t)(rb_state_end - rb_state_start));
  while (mapping_count > 0) {
    mapping_count--;
    RAW(munmap, mappings[mapping_count].iov_base, mappings[mapping_count].iov_len);
  }
}

static void take_value(uint32_t number, uint16_t pick) {
  const struct value_entry* entry = ITEMS(struct value_entry, plan, plan->parameter[number].values) + pick;
  values[number] =
      (struct rb_value){.index = entry->index, .facts = (const int64_t*)((const char*)plan + entry->facts)};
}

// A made value is built once by itself, for its facts, as the runner would.
static bool make_value(uint32_t number, const char* data, size_t size) {
  const struct entry_parameter* parameter = &plan->parameter[number];
  if (parameter->made_of >= MADE_OF_INTEGER) {
    __builtin_memcpy(&numbers[number], data, sizeof *numbers);
    data = (const char*)&numbers[number];
  }
  if (parameter->made_of == MADE_OF_REAL && (numbers[number] >> 52 & 0x7ff) == 0x7ff) return false;
  values[number] =
      (struct rb_value){.index = RANDOM_VALUE, .size = size, .data = data, .facts = facts[number]};
  if (parameter->facts == 0) return true;
  run(rb_types[parameter->type].survey, &values[number]);
  if (observed->ending != ENDING_RETURNED || parameter->facts > MOST_FACTS) return false;
  for (uint32_t i = 0; i < parameter->facts; i++) facts[number][i] = ((const int64_t*)SHARED->payload)[i];
  return true;
}

static bool choose_values(const struct given* arguments) {
  for (uint32_t i = 0; i < plan->parameters; i++) {
    if (arguments[i].pick < PICK_FOLLOWS) take_value(i, arguments[i].pick);
    if (arguments[i].pick == PICK_MADE && !make_value(i, arguments[i].data, arguments[i].size)) return false;
  }
  for (uint32_t i = 0; i < plan->parameters; i++) {
    if (!follows(arguments[i].pick)) continue;
    const struct leader leader =
        ITEMS(struct leader, plan, plan->parameter[i].leaders)[arguments[i].pick - PICK_FOLLOWS];
    if (!make_value(i, (const char*)&values[leader.parameter].facts[leader.fact], sizeof(int64_t)))
      return false;
  }
  return true;
}

void start_calls(void) {
  process = RAW(getpid);
  map_all_slots();
  for (uint32_t i = 0; i < plan->parameters; i++) {
    rb_case* settle = rb_types[plan->parameter[i].type].settle;
    if (settle == NULL) continue;
    take_value(i, (uint16_t)plan->parameter[i].setting_pick);
    run_steered(&steering, settle, &values[i]);
  }
  // What the settings have built must last.
  keep_objects();
  mapping_count = 0;
  const size_t size = (size_t)(rb_state_end - rb_state_start);
  fresh_state = (char*)RAW(mmap, NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  copy_bytes(fresh_state, rb_state_start, size);
}

void make_call(const struct given* arguments) {
  if (choose_values(arguments)) {
    run(rb_contracts[plan->contract], values);
  } else {
    *(observed = SHARED->observations) = (struct observation){0};
  }
  if (has_used_kernel) tidy_up();
}

void tidy_up(void) {
  has_used_kernel = false;
  if (RAW(getpid) != process) end_process(0);
  open_standard_descriptors();
  if (!reset_files()) end_process(0);
}
