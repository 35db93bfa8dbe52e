#include "entry.h"

static bool is_valid_pick(const struct entry_parameter* parameter, uint16_t pick) {
  if (pick == PICK_MADE) return parameter->made_of != MADE_OF_NOTHING;
  return pick < parameter->values.count || (uint32_t)(pick - PICK_FOLLOWS) < parameter->leaders.count;
}

void take_apart(const char* input, size_t size, struct given* arguments) {
  size_t room = MOST_BYTES;
  for (uint32_t i = 0; i < plan->parameters; i++) {
    const struct entry_parameter* parameter = &plan->parameter[i];
    struct argument header = {0, 0};
    if (size >= sizeof header) {
      __builtin_memcpy(&header, input, sizeof header);
      input += sizeof header;
      size -= sizeof header;
    }
    struct given given = {header.pick, header.size < size ? header.size : size, input};
    input += given.size;
    size -= given.size;
    if (!is_valid_pick(parameter, given.pick)) given.pick = parameter->values.count > 0 ? 0 : PICK_MADE;
    if (parameter->is_setting) given.pick = (uint16_t)parameter->setting_pick;
    if (given.pick != PICK_MADE) {
      given.size = 0;
    } else if (parameter->made_of >= MADE_OF_INTEGER) {
      static const char zero[sizeof(int64_t)];
      if (given.size != sizeof zero) given = (struct given){PICK_MADE, sizeof zero, zero};
    } else {
      if (parameter->made_of == MADE_OF_TEXT) given.size = rb_find(given.data, 0, given.size);
      if (given.size > room) given.size = room;
      room -= given.size;
    }
    arguments[i] = given;
  }
}

size_t put_together(const struct given* arguments, char* input) {
  char* next = input;
  for (const struct given* given = arguments; given < arguments + plan->parameters; given++) {
    const struct argument header = {given->pick, (uint16_t)given->size};
    __builtin_memcpy(next, &header, sizeof header);
    next += sizeof header;
    if (given->size > 0) copy_bytes(next, given->data, given->size);
    next += given->size;
  }
  return (size_t)(next - input);
}
