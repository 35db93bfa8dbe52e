// One life of the search: libFuzzer's callback, and the recovery from a crash.
#include <sys/resource.h>
#include <unwind.h>

#include "entry.h"

#ifdef RB_SANITIZED
#include <sanitizer/asan_interface.h>
#endif

int LLVMFuzzerRunDriver(int* count, char*** arguments, int (*callback)(const char* input, size_t size));

enum { REJECTED = -1, CALLS_BETWEEN_TIDYING = 128, MOST_KIB = 256 << 10 };

// libFuzzer keeps an input that sets one of these to a value that it has not had.
__attribute__((used, section("__libfuzzer_extra_counters"))) static struct {
  uint8_t kinds[512];
  uint8_t discoveries[1024];
} counters;

static struct trace {
  uint64_t hash;
  int frames;
} trace;
static unsigned crashes_in_a_row;
static volatile bool* is_first_process;  // A fork clears it.

static _Unwind_Reason_Code add_frame(struct _Unwind_Context* frame, void* unused) {
  (void)unused;
  trace.hash = mixed(trace.hash, _Unwind_GetIP(frame));
  return --trace.frames > 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void on_signal(int signal, siginfo_t* info, void* context) {
  if (signal == SIGTRAP && take_trap(context)) return;
  if (!tally->is_in_case || !*is_first_process) end_process(1);
  // If the stack is too damaged to follow, this is entered again.
  if (trace.frames == 0) {
    // The first two are the handler's. An abort comes through many more, of the C library and the sanitizer.
    trace.frames = signal == SIGABRT ? 14 : 4;
    _Unwind_Backtrace(add_frame, NULL);
  }
  report_signal(signal, info, context);
}

// It waits for libFuzzer's own start-up, which would spring traps in the C library.
static void begin(void) {
  static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
  is_first_process =
      (bool*)RAW(mmap, NULL, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  RAW(madvise, is_first_process, page_size, MADV_WIPEONFORK);
  *is_first_process = true;
  start_calls();
  catch_crashes();
  for (size_t i = 0; i < COUNT(signals); i++) handle_signal(signals[i], on_signal);
  // The unwinder's blocks in the C library are to be no discovery, and no cost of each crash.
  if (!tally->is_blind) set_traps();
  trace.frames = 2;
  _Unwind_Backtrace(add_frame, NULL);
}

// Values never tidy up, and nobody frees what the function returns.
static void keep_house(void) {
  tidy_up();
  struct rusage usage;
  RAW(getrusage, RUSAGE_SELF, &usage);
  // Another life would only load the same corpus again.
  if (usage.ru_maxrss > MOST_KIB && tally->is_mutating) end_process(0);
}

// A breakpoint is reached only once, so each input that has sprung some gets a feature of its own.
static void credit(uint64_t signature) {
  static const uint8_t levels[] = {1, 2, 3, 4, 8, 16, 32, 128};  // Those that libFuzzer tells apart.
  static uint32_t discoveries, blocks;
  counters.kinds[signature % COUNT(counters.kinds)] = levels[signature >> 61];
  const uint32_t found = credit_traps();
  if (found == 0) return;
  counters.discoveries[discoveries / 8 % COUNT(counters.discoveries)] = levels[discoveries % 8];
  discoveries++;
  blocks += found;
  if (blocks > tally->blocks) tally->blocks = blocks;
}

static void recover(void) {
  enum { MOST_IN_A_ROW = 1000, STACK_IN_USE = 256 << 10 };
  // A sanitizer makes only one report. Crashes that do not stop are the doing of earlier calls.
  if ((plan->is_sanitized && observed->code == SIGABRT) || ++crashes_in_a_row == MOST_IN_A_ROW) {
    if (!tally->is_mutating) note_lethal_input();
    end_process(0);
  }
#ifdef RB_SANITIZED
  __asan_unpoison_memory_region((char*)__builtin_frame_address(0) - STACK_IN_USE, STACK_IN_USE);
#endif
}

static int try_input(const char* input, size_t size) {
  if (is_first_process == NULL) begin();
  if (is_slice_spent()) end_process(0);
  if (++tally->tries % CALLS_BETWEEN_TIDYING == 0) keep_house();
  struct given arguments[MAX_PARAMETERS];
  take_apart(input, size, arguments);
  tally->size = (uint32_t)put_together(arguments, tally->input);
  if (!tally->is_mutating && is_lethal_input()) return REJECTED;
  trace = (struct trace){0};
  tally->is_in_case = true;
  make_call(arguments);
  if (!*is_first_process) end_process(0);
  tally->is_in_case = false;
  if (observed->ending == ENDING_NONE) {
    credit_traps();
    return REJECTED;
  }
  const uint64_t signature = count_case(observed, trace.hash);
  if (observed->ending == ENDING_RETURNED && !is_stretched) {
    crashes_in_a_row = 0;
    credit(signature);
    return 0;
  }
  if (observed->ending == ENDING_SIGNALLED) recover();
  // An input that ends well can still be the first to reach these blocks.
  reset_traps();
  return REJECTED;
}

void live(int count, char** arguments, uint64_t seed) {
  seed_mutator(seed);
  LLVMFuzzerRunDriver(&count, &arguments, try_input);
  end_process(0);
}
