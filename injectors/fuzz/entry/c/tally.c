#include "entry.h"

uint64_t mixed(uint64_t hash, uint64_t more) {
  hash = (hash ^ more) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

static uint64_t signature_of(const struct observation* seen, uint64_t stack) {
  // After a success, errno is whatever the function's own calls left there.
  const bool has_code = seen->failed || seen->ending != ENDING_RETURNED;
  const uint64_t state = (uint64_t)(has_code ? (uint32_t)seen->code : 0) << 32 |
                         (uint64_t)seen->ending << 24 | (uint64_t)seen->phase << 16 |
                         (uint64_t)(seen->overran ? seen->parameter : 0) << 8 |
                         (uint64_t)(seen->failed | seen->changed_errno << 1 | seen->overran << 2);
  uint64_t signature = mixed(mixed(stack, state), seen->instruction);
  for (int i = 0; i < 2; i++) signature = mixed(mixed(signature, seen->holds.word[i]), seen->broken.word[i]);
  return signature;
}

uint64_t count_case(const struct observation* seen, uint64_t stack) {
  struct call_kind* kinds = (struct call_kind*)(tally + 1);
  const uint64_t signature = signature_of(seen, stack);
  size_t at = signature % COUNT(tally->index);
  while (tally->index[at] != 0 && kinds[tally->index[at] - 1].signature != signature)
    at = (at + 1) % COUNT(tally->index);
  const bool is_new = tally->index[at] == 0;
  if (is_new && tally->kinds == MOST_KINDS) return signature;
  struct call_kind* kind = &kinds[is_new ? tally->kinds : tally->index[at] - 1U];
  if (is_new || tally->size < kind->size) {
    kind->seen = *seen;
    kind->signature = signature;
    kind->size = tally->size;
    copy_bytes(kind->input, tally->input, tally->size);
  }
  kind->count++;
  if (is_new) tally->index[at] = (uint16_t)++tally->kinds;
  if (seen->phase >= PHASE_CALLING) tally->calls++;
  return signature;
}

bool is_slice_spent(void) { return tally->calls >= plan->most_calls || tally->kinds == MOST_KINDS; }

void note_lethal_input(void) {
  if (tally->lethal_count < MOST_LETHAL)
    tally->lethal[tally->lethal_count++] = checksum(tally->input, tally->size);
}

bool is_lethal_input(void) {
  const uint64_t hash = checksum(tally->input, tally->size);
  for (uint32_t i = 0; i < tally->lethal_count; i++) {
    if (tally->lethal[i] == hash) return true;
  }
  return false;
}
