#include "entry.h"

size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

bool is_stretched;

static uint64_t state;
static uint32_t clues[1 << 16], clue_count;  // Of the blocks that have been reached, in that order.
static char data[MOST_DATA], whole[MOST_INPUT];

void seed_mutator(uint64_t seed) { state = seed; }

static size_t below(size_t bound) { return mixed(mixed(state += 0x9e3779b97f4a7c15, 0), 0) % bound; }

// Each width is as likely as every other.
static size_t mostly_small(size_t bound) {
  return below(1 + ((bound - 1) >> below(64 - (size_t)__builtin_clzl(bound))));
}

void offer_clues(uint32_t first, uint32_t end) {
  while (first < end && clue_count < COUNT(clues)) clues[clue_count++] = first++;
}

static struct given word_at(const void* file, struct extent words, size_t number) {
  const struct extent word = ITEMS(struct extent, file, words)[number];
  return (struct given){PICK_MADE, word.count, ITEMS(char, file, word)};
}

// What the code that was reached last compares with is likeliest to lead further.
static struct given any_word(void) {
  if (clue_count > 0 && below(3) != 0)
    return word_at(code, code->clues, clues[clue_count - 1 - mostly_small(clue_count)]);
  if (code->words.count > 0 && (plan->words.count == 0 || below(2) == 0))
    return word_at(code, code->words, below(code->words.count));
  if (plan->words.count > 0) return word_at(plan, plan->words, below(plan->words.count));
  return (struct given){PICK_MADE, 1, "a"};
}

static size_t replace(size_t size, size_t at, size_t gone, struct given part) {
  if (gone > size - at) gone = size - at;
  if (size - gone + part.size > sizeof data) return size;
  rb_copy(data + at + part.size, data + at + gone, size - at - gone);
  rb_copy(data + at, part.data, part.size);
  return size - gone + part.size;
}

// Formats put their magic at the start, and a parser that has accepted all so far waits at the end.
static size_t put_in(size_t size, struct given part) {
  const size_t where = below(6), at = where == 0 ? 0 : where == 1 ? size : below(size + 1);
  return replace(size, at, below(3) == 0 ? 0 : part.size, part);
}

static struct given any_part_of(struct given whole_data) {
  const size_t start = below(2) == 0 ? 0 : below(whole_data.size + 1), rest = whole_data.size - start;
  return (struct given){PICK_MADE, below(2) == 0 ? rest : mostly_small(rest + 1), whole_data.data + start};
}

// Deep nesting and long repetition.
static size_t stretch(size_t size) {
  const size_t at = below(size), length = 1 + mostly_small(size - at < 8 ? size - at : 8);
  const size_t growth = ((sizeof data - size) >> below(8)) / length * length;
  rb_copy(data + at + growth, data + at, size - at);
  for (size_t i = length; i < growth; i++) data[at + i] = data[at + i - length];
  is_stretched = true;
  return size + growth;
}

static size_t mutate_bytes(size_t size, const struct given* arguments) {
  if (size > 0 && below(2048) == 0) return stretch(size);
  const size_t way = below(32), room = size + 8 + size / 4;
  if (way < 10) return put_in(size, any_word());
  if (way == 10) return put_in(size, any_part_of(arguments[below(plan->parameters)]));
  return LLVMFuzzerMutate(data, size, room < sizeof data ? room : sizeof data);
}

static size_t mutate_number(size_t size) {
  uint64_t number = 0;
  rb_copy(&number, data, size);
  const struct given word = any_word();
  switch (below(5)) {
    case 0: number += below(9) - 4; break;
    case 1: number = mostly_small(SIZE_MAX) * (below(4) == 0 ? ~0UL : 1); break;
    case 2:
      number = 0;
      rb_copy(&number, word.data, word.size < sizeof number ? word.size : sizeof number);
      break;
    default: LLVMFuzzerMutate((char*)&number, sizeof number, sizeof number);
  }
  rb_copy(data, &number, sizeof number);
  return sizeof number;
}

static uint32_t any_parameter(void) {
  uint32_t number = 0;
  for (int tries = 0; tries < 32; tries++) {
    const struct entry_parameter* parameter = &plan->parameter[number = (uint32_t)below(plan->parameters)];
    if (takes_bytes(parameter->made_of) || (!parameter->is_setting && below(12) == 0)) break;
  }
  return number;
}

static struct given mutated(uint32_t number, const struct given* arguments) {
  const struct entry_parameter* parameter = &plan->parameter[number];
  const struct given old = arguments[number];
  if (parameter->leaders.count > 0 && old.pick != PICK_FOLLOWS && below(2) == 0)
    return (struct given){(uint16_t)(PICK_FOLLOWS + below(parameter->leaders.count))};
  const size_t odds = parameter->made_of == MADE_OF_NOTHING ? 1 : takes_bytes(parameter->made_of) ? 64 : 4;
  if (parameter->values.count > 0 && below(odds) == 0)
    return (struct given){(uint16_t)below(parameter->values.count)};
  rb_copy(data, old.data, old.size);
  if (!takes_bytes(parameter->made_of)) return (struct given){PICK_MADE, mutate_number(old.size), data};
  const size_t size = mutate_bytes(old.size, arguments);
  for (size_t i = 0; parameter->made_of == MADE_OF_TEXT && i < size; i++) {
    if (data[i] == '\0') data[i] = (char)(' ' + below(95));
  }
  return (struct given){PICK_MADE, size, data};
}

static size_t finish(const struct given* arguments, char* into) {
  size_t size = 0;
  for (uint32_t i = 0; i < plan->parameters; i++) size += arguments[i].size;
  if (size > MOST_DATA) return 0;
  size = put_together(arguments, whole);
  copy_bytes(into, whole, size);
  return size;
}

// libFuzzer changes an input several times over, but a stretched one is too slow to go on with.
size_t LLVMFuzzerCustomMutator(char* input, size_t size, size_t room, unsigned seed) {
  (void)room, (void)seed;
  static size_t size_before;
  static char before[MOST_INPUT];
  const bool goes_back = is_stretched && size > size_before;
  struct given arguments[MAX_PARAMETERS];
  if (goes_back) copy_bytes(input, before, size = size_before);
  take_apart(input, size, arguments);
  tally->is_mutating = true;
  is_stretched = false;
  const uint32_t number = any_parameter();
  arguments[number] = mutated(number, arguments);
  if (is_stretched) copy_bytes(before, input, size_before = size);
  return finish(arguments, input);
}

size_t LLVMFuzzerCustomCrossOver(const char* first, size_t first_size, const char* second, size_t second_size,
                                 char* into, size_t room, unsigned seed) {
  (void)room, (void)seed;
  // libFuzzer would spend half of its runs on this, and tries the mutator when it gets nothing.
  if (is_stretched || below(6) != 0) return 0;
  struct given arguments[MAX_PARAMETERS], others[MAX_PARAMETERS];
  take_apart(first, first_size, arguments);
  take_apart(second, second_size, others);
  const uint32_t number = any_parameter();
  struct given* own = &arguments[number];
  if (takes_bytes(plan->parameter[number].made_of) && own->pick == PICK_MADE && below(4) != 0) {
    rb_copy(data, own->data, own->size);
    *own = (struct given){PICK_MADE, put_in(own->size, any_part_of(others[number])), data};
  } else {
    *own = others[number];
  }
  return finish(arguments, into);
}
