// Evaluates every term of a contract's conditions, in place of the call, for the planners to steer by.
// Without the terms that guard it, one may well crash: it is then unweighed, and the rest go on.
#include "core.h"

static struct {
  rb_term* term;
  const struct rb_value* values;
  void* const* built;
  bool defined;
  int number;
  double* readings;
  void* way_out;  // Null unless a term is being evaluated.
} scale;

bool rb_weighing(void) { return SHARED->request.purpose == PURPOSE_WEIGH; }

void skip_term(void) {
  if (scale.way_out != NULL) leave_stack(scale.way_out);
}

static void weigh_term(void) {
  scale.readings[scale.number] = scale.term(scale.values, scale.built, scale.defined, scale.number);
  skip_term();
}

void rb_weigh(rb_term* term, const struct rb_value* values, void* const* built, bool defined) {
  scale.term = term;
  scale.values = values;
  scale.built = built;
  scale.defined = defined;
  scale.readings = own_payload();
  char* below_this_frame = (char*)(((uintptr_t)__builtin_frame_address(0) - 1024) & ~(uintptr_t)15);
  for (scale.number = 0; scale.number < (int)(SHARED->request.payload_size / sizeof(double));
       scale.number++) {
    scale.readings[scale.number] = RB_UNWEIGHED;
    enter_stack(weigh_term, below_this_frame, &scale.way_out);
  }
  scale.way_out = NULL;
  observed->phase = PHASE_CHECKING;
  end_case(ENDING_RETURNED, 0);
}

// Its sign is right even where its size does not fit.
double rb_gap(long double left, long double right) {
  const long double gap = left == right ? 0 : left - right;
  if (gap > 0) return gap > 0x1p1000 ? 0x1p1000 : gap < 0x1p-1000 ? 0x1p-1000 : (double)gap;
  if (gap < 0) return gap < -0x1p1000 ? -0x1p1000 : gap > -0x1p-1000 ? -0x1p-1000 : (double)gap;
  return (double)gap;
}
