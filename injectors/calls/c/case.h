// What generated code sees of the runner.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct rb_value {
  unsigned index;
  size_t size;  // Of a random value.
  const char* data;
  const int64_t* facts;
};

typedef void rb_case(const struct rb_value* values);

struct rb_type {
  rb_case* survey;
  rb_case* settle;  // For a setting that comes first.
};

// The generated tables.
extern rb_case* const rb_contracts[];
extern const struct rb_type rb_types[];
extern const unsigned rb_constant_count;
int64_t rb_constant(unsigned number);

// A case calls these in this order.
void rb_building(int parameter);
void rb_built(void);
bool rb_hold(int clause);  // Always true.
bool rb_held(int clause);
void rb_may_write(int parameter, const void* start, __int128 size);
void rb_due_end(int status_or_signal);
void rb_calling(void);
int rb_returned(void);  // Gives errno, or 0 if the call left it alone.
void rb_result(int64_t result);
void rb_failed(int error);
void rb_suspect(int clause);  // The clause is broken unless rb_acquit follows, which a crash prevents.
void rb_acquit(int clause);
void rb_real(long double number, int digits);

void rb_facts(const int64_t* facts, size_t size);

// In place of the call, where rb_weighing() says so: evaluates each of the contract's terms.
typedef double rb_term(const struct rb_value* values, void* const* built, bool defined, int number);
bool rb_weighing(void);
_Noreturn void rb_weigh(rb_term* term, const struct rb_value* values, void* const* built, bool defined);
double rb_gap(long double left, long double right);

// For plain.h and overrides.h.
_Noreturn void rb_give_up(void);
long rb_system_call(long number, long a, long b, long c, long d, long e, long f);  // Sets errno.
void* rb_guarded(size_t size);
void* rb_read_only(const void* bytes, size_t size);
size_t rb_page_size(void);
void* rb_copy(void* to, const void* from, size_t size);
void* rb_fill(void* to, int byte, size_t size);
int rb_compare(const void* a, const void* b, size_t size);
size_t rb_find(const void* bytes, int byte, size_t size);  // Its offset, or `size`.

#pragma GCC visibility pop

#define RB_IS_INTEGER(x) (__builtin_classify_type(x) == 1)
#define RB_IS_REAL(x) (__builtin_classify_type(x) == 8)
#define RB_ONLY(kind, x) __builtin_choose_expr(RB_IS_##kind(x), x, 0)
#define RB_RESULT(x) (RB_IS_INTEGER(x) ? rb_result(RB_ONLY(INTEGER, x)) : (void)0)
// A value's number and its bits, which are negative if it has a sign, and 0 if it is no such number.
#define RB_INTEGER(x, into)                  \
  ((into)[0] = (int64_t)RB_ONLY(INTEGER, x), \
   (into)[1] = RB_IS_INTEGER(x) * (int)sizeof(x) * ((__typeof__(RB_ONLY(INTEGER, x)))-1 < 0 ? -8 : 8))
#define RB_REAL(x, into) (*(double*)(into) = RB_ONLY(REAL, x), (into)[1] = RB_IS_REAL(x))
#define RB_DIGITS(x) \
  _Generic((x), float: __FLT_MANT_DIG__, double: __DBL_MANT_DIG__, long double: __LDBL_MANT_DIG__, default: 0)

#define RB_UNWEIGHED 0x1p1023
#define RB_IS_POINTER(x) (__builtin_classify_type(x) == 5)
#define RB_NUMBER(x)                                                                \
  ({                                                                                \
    __auto_type rb_x = (0, x);                                                      \
    (long double)__builtin_choose_expr(RB_IS_POINTER(rb_x), (uintptr_t)rb_x, rb_x); \
  })
#define RB_GAP(left, right) rb_gap(RB_NUMBER(left), RB_NUMBER(right))
// Terms are weighed too seldom to repay their optimisation.
#ifdef __clang__
#define RB_UNOPTIMISED __attribute__((optnone))
#else
#define RB_UNOPTIMISED __attribute__((optimize("O0")))
#endif
#define RB_TERMS(name)                                                                                  \
  RB_UNOPTIMISED static double name(const struct rb_value* rb, void* const* rb_values, bool rb_defined, \
                                    int rb_number)
