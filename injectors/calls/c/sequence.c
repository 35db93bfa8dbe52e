// Runs the steps of a sequence, each of which is a contract's case, until one does not go as the model says.
//
// The facts of the sequence's value are a list of steps, and its data holds their texts. A list is its
// length and then its items. A step is its contract, the count of its undefined clauses, an `enum onward`,
// the list of errors that it may fail with (empty for any), and the list of its values, each an index and a
// list of facts.
#include "core.h"

static bool is_among(int error, const int64_t* errors) {
  for (int64_t i = 1; i <= errors[0]; i++) {
    if (errors[i] == error) return true;
  }
  return errors[0] == 0;
}

static bool goes_on(int64_t onward, const int64_t* errors) {
  if (observed->overran || (observed->broken.word[0] | observed->broken.word[1]) != 0) return false;
  if (observed->failed) return onward & AFTER_FAILURE && is_among(observed->code, errors);
  return onward & AFTER_SUCCESS && !(onward & WITH_ERRNO_KEPT && observed->changed_errno);
}

void run_sequence(const struct rb_value* sequence) {
  const int64_t* word = sequence->facts;
  const int64_t steps = *word++;
  for (int64_t step = 0; step < steps; step++) {
    const int64_t contract = word[0], undefined = word[1], onward = word[2], *errors = word + 3;
    word = errors + 1 + errors[0];
    struct rb_value values[MAX_PARAMETERS + 1];
    for (int64_t i = 0, count = *word++; i < count; i++, word += 2 + word[1])
      values[i] = (struct rb_value){(unsigned)word[0], sequence->size, sequence->data, word + 2};
    *observed = (struct observation){.step = (uint16_t)step, .rung = observed->rung};
    release_objects();
    rb_contracts[contract](values);
    for (int clause = 0; clause < undefined; clause++) {
      if (rb_held(clause)) return;
    }
    if (!goes_on(onward, errors)) return;
  }
}
