// Runs one case on the call stack, and writes down what happens. This is the same on every rung.
#include "core.h"

// No call has a reason to set this errno, so it shows whether one was set.
enum { UNTOUCHED = ENOTNAM };

struct observation* observed;
enum rung rung;

static struct rb_value values[MAX_PARAMETERS];
static char* payload;
static void* resume;
static long case_process;
static int* errno_place;
static const struct steering* steering;
static rb_case* steered_routine;
static const struct rb_value* steered_values;

static const uint16_t* picks_of(uint32_t number) {
  const struct request* request = &SHARED->request;
  return (const uint16_t*)(SHARED->request_bytes + request->picks) + (size_t)number * request->parameters;
}

static rb_case* settle_of(uint32_t parameter) {
  const struct request* request = &SHARED->request;
  return request->purpose == PURPOSE_SURVEY ? NULL : rb_types[request->parameter[parameter].type].settle;
}

static void choose(uint32_t number) {
  const char* bytes = SHARED->request_bytes;
  for (uint32_t i = 0; i < SHARED->request.parameters; i++) {
    const struct value_entry* entry =
        (const struct value_entry*)(bytes + SHARED->request.parameter[i].values) + picks_of(number)[i];
    values[i] = (struct rb_value){entry->index, entry->size, bytes + entry->data,
                                  (const int64_t*)(bytes + entry->facts)};
  }
  observed = &SHARED->observations[number];
  *observed = (struct observation){.rung = (uint8_t)rung};
  payload = SHARED->payload + (size_t)number * SHARED->request.payload_size;
}

bool have_same_settings(uint32_t first, uint32_t second) {
  for (uint32_t i = 0; i < SHARED->request.parameters; i++) {
    if (settle_of(i) != NULL && picks_of(first)[i] != picks_of(second)[i]) return false;
  }
  return true;
}

// The library is not mediated yet, so these run as they would in a forked case.
void apply_settings(uint32_t number) {
  rung = RUNG_FORK;
  case_process = RAW(getpid);
  errno_place = &errno;
  choose(number);
  for (uint32_t i = 0; i < SHARED->request.parameters; i++) {
    observed->parameter = (uint8_t)i;
    if (settle_of(i) != NULL) settle_of(i)(&values[i]);
  }
}

static void on_call_stack(void) {
  const struct request* request = &SHARED->request;
  (request->purpose == PURPOSE_SEQUENCE ? run_sequence
   : request->purpose == PURPOSE_SURVEY ? rb_types[request->subject].survey
                                        : rb_contracts[request->subject])(values);
  end_case(ENDING_RETURNED, observed->code);
}

// AddressSanitizer makes false reports after a longjmp on a stack that it does not know.
static void enter_call_stack(void (*function)(void)) {
#ifdef RB_SANITIZED
  enter_stack(function, (char*)__builtin_frame_address(0) - 1024, &resume);
#else
  enter_stack(function, STACK_START + STACK_SIZE, &resume);
#endif
}

void* own_payload(void) { return payload; }

void run_case(uint32_t number) {
  choose(number);
  enter_call_stack(on_call_stack);
}

static void steered_on_call_stack(void) {
  steered_routine(steered_values);
  end_case(ENDING_RETURNED, observed->code);
}

void run_steered(const struct steering* by, rb_case* routine, const struct rb_value* chosen) {
  steering = by;
  steered_routine = routine;
  steered_values = chosen;
  rung = RUNG_IN_PLACE;
  errno_place = &errno;
  payload = SHARED->payload;
  *(observed = SHARED->observations) = (struct observation){0};
  enter_call_stack(steered_on_call_stack);
}

// A child of the case has no part in its outcome. Only a seccomp filter makes getpid fail or wait.
static bool is_bystander(void) {
  if (rung != RUNG_FORK) return false;
  SHARED->is_in_getpid = true;
  const long process = RAW(getpid);
  SHARED->is_in_getpid = false;
  return process > 0 && process != case_process;
}

void end_case(enum ending ending, int code) {
  if (is_bystander()) end_process(code);
  skip_term();
  observed->code = code;
  __atomic_store_n(&observed->ending, ending, __ATOMIC_RELEASE);
  if (rung == RUNG_FORK) end_process(0);
  leave_stack(resume);
}

void abandon_case(enum rung needed) {
  observed->rung = (uint8_t)needed;
  leave_stack(resume);
}

// A contract's `call` may build a value too, and its failing to is not the function's fault.
void rb_give_up(void) {
  if (observed->phase == PHASE_CALLING && !is_bystander()) observed->phase = PHASE_CONDITIONS;
  end_case(ENDING_EXITED, 125);
}

// The linker binds to this whatever the system declares but lacks.
void rb_unavailable(void) { end_case(ENDING_UNAVAILABLE, 0); }

void report_signal(int signal, siginfo_t* info, void* context) {
  // A stray access finds the same memory on every rung.
  if (signal == SIGSEGV && info->si_code > 0 && map_slot_at(info->si_addr)) return;
  if (is_bystander()) {
    handle_signal(signal, NULL);
    long thread = RAW(gettid);
    RAW(tkill, thread, signal);
  }
  bool is_fault = info->si_code > 0;
  if (is_fault) observed->instruction = instruction_of(context);
  if (is_fault && signal == SIGSEGV && observed->phase == PHASE_CALLING && fault_was_write(context)) {
    observed->overran = is_just_past_object(info->si_addr, &observed->parameter);
  }
  end_case(ENDING_SIGNALLED, signal);
}

void catch_crashes(void) {
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  RAW(sigaltstack, (&(stack_t){.ss_sp = OWN->signal_stack, .ss_size = sizeof OWN->signal_stack}));
  for (size_t i = 0; i < COUNT(crashes); i++) handle_signal(crashes[i], report_signal);
}

bool any_holds(const struct observation* observation, const struct clause_set* clauses) {
  const uint64_t* holds = observation->holds.word;
  return ((holds[0] & clauses->word[0]) | (holds[1] & clauses->word[1])) != 0;
}

bool case_is_undefined(const struct observation* observation) {
  return any_holds(observation, &SHARED->request.undefined);
}

bool case_may_wait(const struct observation* observation) {
  const struct request* request = &SHARED->request;
  if (observation->phase != PHASE_CALLING) return false;
  return any_holds(observation, &request->may_block) ||
         (any_holds(observation, &request->blocks) && !any_holds(observation, &request->shall_fail));
}

long rb_system_call(long number, long a, long b, long c, long d, long e, long f) {
  long result = rung == RUNG_FORK
                    ? raw_system_call(number, a, b, c, d, e, f)
                    : (steering ? steering->system_call : mediate)(number, (long[]){a, b, c, d, e, f});
  if (result >= 0 || result < -4095) return result;
  errno = (int)-result;
  return -1;
}

void rb_building(int parameter) {
  observed->phase = PHASE_BUILDING;
  observed->parameter = (uint8_t)parameter;
  objects_are_for(parameter);
}

void rb_built(void) {
  observed->phase = PHASE_CONDITIONS;
  objects_are_for(-1);
}

static uint64_t bit_of(int clause) { return 1UL << clause % 64; }

bool rb_hold(int clause) {
  observed->holds.word[clause / 64] |= bit_of(clause);
  return true;
}

bool rb_held(int clause) { return (observed->holds.word[clause / 64] & bit_of(clause)) != 0; }

void rb_suspect(int clause) { observed->broken.word[clause / 64] |= bit_of(clause); }

void rb_acquit(int clause) { observed->broken.word[clause / 64] &= ~bit_of(clause); }

void rb_due_end(int status_or_signal) { observed->due_end = status_or_signal; }

void rb_calling(void) {
  if (steering != NULL) steering->before_call();
  objects_are_for(-1);
  seal_objects();
  observed->phase = PHASE_CALLING;
  *errno_place = UNTOUCHED;
  scrub();
}

int rb_returned(void) {
  const int error = *errno_place;
  if (is_bystander()) end_process(0);
  observed->phase = PHASE_CHECKING;
  observed->changed_errno = error != UNTOUCHED;
  observed->overran = find_overrun(&observed->parameter);
  return observed->code = error == UNTOUCHED ? 0 : error;
}

void rb_result(int64_t result) {
  observed->result = result;
  observed->has_result = true;
}

void rb_failed(int error) {
  observed->failed = true;
  observed->code = error;
}

void rb_real(long double number, int digits) {
  struct real real = real_of(number);
  real.digits = (uint8_t)digits;
  *(struct real*)payload = real;
  payload += sizeof real;
}

void rb_facts(const int64_t* facts, size_t size) {
  copy_bytes(payload, facts, size);
  observed->phase = PHASE_CHECKING;
}
